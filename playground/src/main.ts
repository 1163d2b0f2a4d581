// The page: each change makes a job for the worker, and each report fills the page again.
import { byId, Choice, element } from "./dom.js";
import { InputEditor, ResultView } from "./editor.js";
import type { Job, Report } from "./job.js";
import { problemList, reflectionTables, resultFigures, sizeOf } from "./reports.js";
import { Runner } from "./runner.js";
import { Settings } from "./settings.js";

/** The texts of examples/shaders by name, from site.ts. */
declare const EXAMPLES: Record<string, string>;

const typingMs = 200;

let fileName = "";
/** What the editor was last filled from, until its text is edited. */
let loaded: Job["source"] | undefined;
let needsPrinting = false;
let result: Report["result"];
let timer = 0;

const example = byId("example", HTMLSelectElement);
const download = byId("download", HTMLButtonElement);
const verify = byId("verify", HTMLButtonElement);
const verdict = byId("verdict");
const runner = new Runner(show);
const settings = new Settings(runSoon);
const resultView = new ResultView(byId("result"));
const editor = new InputEditor(byId("input"), () => {
  loaded = undefined;
  needsPrinting = false;
  example.value = "";
  runSoon();
});
const view = new Choice("view", () => run());
const form = new Choice("form", () => {
  needsPrinting = true;
  run();
});
const reportTab = new Choice("report", (chosen) => {
  for (const each of document.querySelectorAll<HTMLElement>(".report")) {
    each.hidden = each.id !== chosen;
  }
});

function outdate(): void {
  clearTimeout(timer);
  runner.forget();
  document.body.ariaBusy = "true";
  download.disabled = true;
  verdict.className = verdict.textContent = "";
}

function runSoon(): void {
  outdate();
  timer = window.setTimeout(() => run(), typingMs);
}

function run({ verifies = false } = {}): void {
  outdate();
  if (verifies) verdict.textContent = "Running…";
  const job = {
    source: loaded ?? editor.text,
    printInput: needsPrinting,
    readable: form.value === "readable",
    diff: view.value === "diff",
    flags: settings.flags,
    constants: settings.constants,
    verify: verifies,
  };
  if (job.source === "") show({ errors: [], warnings: [] }, job);
  else runner.submit(job);
}

function show(report: Report, job: Job): void {
  const { input, inputText, verification, errors } = report;
  if (inputText !== undefined) {
    editor.text = inputText;
    loaded = input?.bytes;
  }
  needsPrinting = false;
  editor.mark(errors);
  result = report.result;
  resultView.show(result ? result.text || "; Nothing changed." : "");
  if (input?.reflection) settings.showConstants(input.reflection.specialization_constants);

  byId("input-size").textContent = input ? sizeOf(input) : "";
  byId("result-size").replaceChildren(...resultFigures(report));
  byId("reflection").replaceChildren(reflectionTables(report));
  byId("problems").replaceChildren(...problemList(report, (problem) => editor.goTo(problem)));
  byId("problem-count").textContent = String(errors.length + report.warnings.length || "");
  if (errors.length) reportTab.value = "problems";
  verdict.textContent = job.verify ? (verification?.report ?? "See Problems.") : "";
  verdict.className = { same: "good", different: "bad", undecided: "" }[
    verification?.verdict ?? "undecided"
  ];
  download.disabled = verify.disabled = !result;
  document.body.ariaBusy = "false";
}

/** A text that is not `printed` stays as it was written. */
function open(name: string, source: Job["source"], printed: boolean): void {
  fileName = name;
  loaded = source;
  needsPrinting = printed;
  editor.text = typeof source === "string" && !printed ? source : "";
  settings.showConstants([]);
  run();
}

function openFile(file: File | undefined): void {
  if (!file) return;
  const reader = new FileReader();
  reader.onload = async () => {
    const text = reader.result as string;
    const isBinary = text === "" || text.includes("\0");
    example.value = "";
    open(file.name, isBinary ? new Uint8Array(await file.arrayBuffer()) : text, isBinary);
  };
  reader.readAsText(file);
}

function openExample(): void {
  open(example.value, EXAMPLES[example.value] ?? "", true);
}

const picker = byId("file", HTMLInputElement);
byId("open").onclick = () => picker.click();
picker.onchange = () => {
  openFile(picker.files?.[0]);
  picker.value = "";
};

document.ondragover = (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
};

download.onclick = () => {
  if (!result) return;
  const href = URL.createObjectURL(new Blob([result.bytes]));
  const stem = fileName.replace(/\.(spv|spvasm|spil)$/, "");
  element("a", { href, download: `${stem}.opt.spv` }).click();
  URL.revokeObjectURL(href);
};
verify.onclick = () => run({ verifies: true });

example.append(
  ...Object.keys(EXAMPLES).map((name) => element("option", {}, name)),
  element("option", { value: "", hidden: true }, "your own"),
);
example.onchange = openExample;
openExample();

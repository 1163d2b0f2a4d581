// Drives the built playground in Chromium.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import type { Page } from "playwright-core";
import { load } from "spry";

import {
  fragment,
  launchChromium,
  longShader,
  shader,
  source,
} from "../../bindings/js/test/support.js";
import { serve } from "../site.js";

const spry = await load();
const server = await serve(undefined, 0);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  await server.stop();
});

const texels = spry.assemble(source("examples/shaders/convert_texels.spvasm"));

/** Waits for the report on the latest change. */
const settled = (page: Page) => page.locator("body[aria-busy=false]").waitFor();
const textOf = (page: Page, selector: string) => page.locator(selector).innerText();
const choose = async (page: Page, name: string | RegExp) => {
  await page.getByRole("radio", { name }).check();
  await settled(page);
};

/** Also checks that the page has no error, and only fetches its own files. */
function onPage(name: string, body: (page: Page) => Promise<void>): void {
  test(name, async (t) => {
    const context = await browser.newContext();
    t.after(() => context.close());
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => faults.push(message.text()));
    context.on("request", (request) => {
      const path = request.url().replace(server.url, "");
      if (request.method() !== "GET" || !/^(\w+\.\w+)?$/.test(path)) faults.push(path);
    });
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    await page.goto(server.url);
    await settled(page);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

async function open(page: Page, name: string, bytes: Uint8Array): Promise<void> {
  await page.locator("#file").setInputFiles({ name, mimeType: "", buffer: Buffer.from(bytes) });
  await page.locator("#example:has([hidden]:checked)").waitFor();
  await settled(page);
}

async function paste(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Input" }).press("ControlOrMeta+a");
  await page.getByRole("textbox", { name: "Input" }).evaluate((editor, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
  await settled(page);
}

async function download(page: Page): Promise<{ name: string; bytes: Uint8Array }> {
  await settled(page);
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return {
    name: file.suggestedFilename(),
    bytes: new Uint8Array(await readFile(await file.path())),
  };
}

onPage("it opens on an example, in either form or as a diff", async (page) => {
  assert.match(await textOf(page, "#result-size"), /^−\d+% · [\d,]+\sbytes · .*\sms$/);
  assert.match(await textOf(page, "#reflection"), /Source\s+0\s+0\s+storage_buffer\s+1\s+read/);
  assert.match(await textOf(page, "#result"), /spil 1/);
  await choose(page, "Assembly");
  for (const pane of ["#input", "#result"]) assert.match(await textOf(page, pane), /; SPIR-V/);
  await page.getByLabel("Example").selectOption("prefix_sum");
  await choose(page, "Diff");
  assert.match(await textOf(page, "#input"), /%partial/);
  assert.ok((await page.locator("#result .removed").count()) > 0);
});

onPage("a dropped module is optimized, specialized, verified and downloaded", async (page) => {
  await page.locator("#input .cm-content").evaluate(
    (editor, bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "texels.spv"));
      editor.dispatchEvent(
        new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
      );
    },
    [...texels],
  );
  await page.locator("#example:has([hidden]:checked)").waitFor();
  assert.deepEqual(await download(page), { name: "texels.opt.spv", bytes: spry.optimize(texels) });

  await choose(page, "None");
  await page.getByText("Passes").click();
  const passes = ["--strip-debug", "--inline"];
  for (const flag of passes) await page.getByLabel(flag.slice(2), { exact: true }).check();
  assert.deepEqual((await download(page)).bytes, spry.optimize(texels, { passes }));

  await choose(page, "Speed");
  await page.getByLabel("kFormat").fill("3");
  await page.getByLabel("kPremultiply").fill("false");
  const { bytes } = await download(page);
  assert.deepEqual(
    spry.reflect(bytes).specialization_constants.map(({ id }) => id),
    [2],
  );
  assert.equal(spry.verify(texels, bytes, { set: { 0: 3, 1: false } }).verdict, "same");
  await choose(page, "Verify");
  await page.click("#verify");
  await page.locator("#verdict.good").waitFor();

  await page.getByLabel("kFormat").fill("x");
  await settled(page);
  assert.match(await textOf(page, "#problems"), /'x'/);
  assert.ok(await page.locator("#download").isDisabled());
});

onPage("errors stand at their lines", async (page) => {
  const assertMarked = async (instruction: RegExp) => {
    await page.getByRole("button", { name: /^Line/ }).click();
    assert.match(await textOf(page, ".cm-line:has(.cm-lintRange-error)"), instruction);
    assert.match(
      await page.evaluate(
        () => getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent ?? "",
      ),
      instruction,
    );
  };
  const invalid = shader("%result = OpFAdd u32 %x, %x");
  await open(page, "invalid.spv", spry.assemble(invalid));
  await assertMarked(/OpFAdd u32/);
  await choose(page, "Assembly");
  await assertMarked(/OpFAdd %uint/);
  await paste(page, invalid.replace("OpFAdd", "OpFSub"));
  await assertMarked(/OpFSub/);
  await paste(page, invalid.replace("OpFAdd", "OpIAd"));
  await assertMarked(/OpIAd /);
  await paste(page, invalid.replace("OpFAdd", "OpIAdd"));
  assert.equal(await textOf(page, "#problems"), "No problems.");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
});

onPage("a damaged file is an error, whatever the settings", async (page) => {
  await open(page, "cut.spv", texels.subarray(0, 24));
  await choose(page, "Size");
  assert.match(await textOf(page, "#problems"), /word 5/);
});

onPage("a file may have any encoding or byte order", async (page) => {
  const text = shader("%result = OpIAdd u32 %x, 0");
  const expected = spry.optimize(spry.assemble(text));
  const windows = "\ufeff" + text.replaceAll("\n", "\r\n");
  const utf16 = () => Buffer.from(windows, "utf16le");
  const swap = (bytes: Uint8Array) => new Uint8Array(Buffer.from(bytes).swap32());
  const results = async (file: Uint8Array) => {
    await page.getByLabel("Example").selectOption("lighting");
    await open(page, "shader", file);
    return (await download(page)).bytes;
  };
  for (const file of [Buffer.from(windows), utf16(), utf16().swap16()]) {
    assert.deepEqual(await results(file), expected);
  }
  assert.deepEqual(await results(swap(spry.assemble(text))), swap(expected));
});

onPage("what the passes say is shown, and frozen constants verify", async (page) => {
  await page.getByLabel("More flags").fill("--loop-peeling --freeze-spec-const");
  await choose(page, /Problems/);
  assert.match(await textOf(page, "#problems"), /^Warning\s+--loop-peeling does nothing[^\n]*$/);
  await choose(page, "Verify");
  await page.click("#verify");
  await page.locator("#verdict.good").waitFor();
  await page.getByLabel("More flags").fill("--analyze-live-input");
  assert.equal(await textOf(page, "#verdict"), "");
  await paste(page, fragment);
  await choose(page, "Reflection");
  assert.match(await textOf(page, "#reflection"), /Live inputs\s+PointSize/);
});

onPage("names and messages are text, never markup", async (page) => {
  const name = "<img src=x><b>bold</b>";
  const text = shader(`%result = OpIAdd u32 %x, %"${name}#"`)
    .replaceAll("%data", `%"${name}"`)
    .replace("define", `%"${name}#" = OpSpecConstant u32 SpecId(0) 1\ndefine`);
  await paste(page, text);
  for (const part of ["#reflection", "#constants", "#result"]) {
    assert.ok((await textOf(page, part)).includes(name), part);
  }
  await paste(page, text.replace("%word, %result", `%word, %"${name}?"`));
  assert.ok((await textOf(page, "#problems")).includes(name));
  assert.equal(await page.locator("img[src=x], b:text-is('bold')").count(), 0);
});

onPage("a module of 1 MB is worked on in the worker, and drawn only in part", async (page) => {
  const large = spry.assemble(longShader(26_500));
  assert.ok(large.length > 2 ** 20);
  await open(page, "large.spv", large);
  assert.deepEqual((await download(page)).bytes, spry.optimize(large));
  assert.equal(page.workers().length, 1);
  assert.ok((await page.locator(".cm-line").count()) < 1000);
});

onPage("a job that never ends gives way to the next", async (page) => {
  const [worker = assert.fail()] = page.workers();
  await worker.evaluate("onmessage = () => { for (;;); }; 0");
  await page.getByRole("radio", { name: "Diff" }).check();
  await page.getByLabel("Example").selectOption("lighting");
  assert.equal((await download(page)).name, "lighting.opt.spv");
});

onPage("the keyboard reaches every control, and a narrow window holds them", async (page) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const reached = [];
  for (let i = 0; i < 24; ++i) {
    await page.keyboard.press("Tab");
    const focused = page.locator(":focus");
    if (await focused.count())
      reached.push(
        await focused.evaluate((at) => at.id || at.ariaLabel || at.getAttribute("name")),
      );
  }
  const wanted = "example open download recipe 0 flag form Input view Result report reflection";
  for (const name of wanted.split(" ")) assert.ok(reached.includes(name), name);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

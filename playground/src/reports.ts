// Figures, problems and reflection tables, as elements.
import type { Binding, EntryPoint, InterfaceVariable, Problem, Reflection } from "spry";

import { element, hint } from "./dom.js";
import type { Report, Side } from "./job.js";

const maxRows = 200;

export function sizeOf({ bytes, instructions }: Side): string {
  const format = (count: number) => count.toLocaleString("en");
  return `${format(bytes.length)}\u00a0bytes · ${format(instructions)}\u00a0instructions`;
}

export function resultFigures({ input, result, errors }: Report): (Node | string)[] {
  if (!input || !result) {
    return errors.length ? [element("span", { className: "bad" }, "None: see Problems")] : [];
  }
  const percent = Math.round(100 * (result.bytes.length / input.bytes.length - 1));
  const change = percent < 0 ? `−${-percent}%` : `+${percent}%`;
  const time = result.milliseconds < 0.1 ? "under 0.1" : result.milliseconds.toFixed(1);
  return [
    element("b", { className: percent < 0 ? "good" : "" }, change),
    ` · ${sizeOf(result)} · ${time}\u00a0ms`,
  ];
}

export function problemList({ errors, warnings }: Report, goTo: (problem: Problem) => void) {
  const row = (place: Node, ...lines: (string | undefined)[]) =>
    element(
      "div",
      { className: "problem" },
      place,
      element("pre", {}, lines.filter(Boolean).join("\n")),
    );
  const rows = errors.map((error) => {
    const place = error.line
      ? element("button", { className: "bad", onclick: () => goTo(error) }, `Line ${error.line}`)
      : element("span", { className: "bad" }, "Error");
    const source = error.sourceLine ? `from ${error.sourceFile ?? ""}:${error.sourceLine}` : "";
    return row(place, error.message, error.instruction, error.vuid, source);
  });
  for (const warning of warnings.slice(0, maxRows)) {
    rows.push(row(element("span", { className: "hint" }, "Warning"), warning));
  }
  return rows.length ? rows : [hint("No problems.")];
}

type Cell = string | number | null | undefined;

function table(heads: string[], rows: Cell[][]): HTMLElement[] {
  if (!rows.length) return [];
  const row = (tag: "th" | "td", cells: Cell[]) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, String(cell ?? "?"))));
  const body = rows.slice(0, maxRows).map((cells) => row("td", cells));
  const more = rows.length > maxRows ? [hint(`And ${rows.length - maxRows} more.`)] : [];
  return [element("table", {}, row("th", heads), ...body), ...more];
}

function accessOf({ used, read, written }: Binding): string {
  if (read) return written ? "read, written" : "read";
  return written ? "written" : used ? "used" : "unused";
}

function variableRows({ inputs, outputs }: EntryPoint): Cell[][] {
  const row = (way: string) => (each: InterfaceVariable) => [
    each.name,
    way,
    each.built_in ?? each.location,
    each.type,
  ];
  return [...inputs.map(row("in")), ...outputs.map(row("out"))];
}

function tablesOf(module: Reflection): HTMLElement[] {
  const blocks = new Set(
    [...module.bindings, ...module.push_constants].map(({ type_index }) => type_index),
  );
  return [
    table(
      ["Entry point", "Stage", "Local size", "Workgroup bytes"],
      module.entry_points.map(({ name, stage, local_size, workgroup_bytes }) => [
        name,
        stage,
        local_size?.map((size) => size ?? "?").join(" × ") ?? "",
        workgroup_bytes,
      ]),
    ),
    table(
      ["Resource", "Set", "Binding", "Type", "Count", "Access"],
      module.bindings.map((each) => [
        each.name,
        each.set,
        each.unassigned ? "none" : each.binding,
        each.type,
        each.runtime_sized ? "any" : each.count,
        accessOf(each),
      ]),
    ),
    table(
      ["Push constants", "Offset", "Size"],
      module.push_constants.map(({ name, type, offset, size }) => [name || type, offset, size]),
    ),
    table(["Variable", "Direction", "Location", "Type"], module.entry_points.flatMap(variableRows)),
    table(
      ["Member", "Offset", "Size", "Type"],
      module.types
        .filter((_, index) => blocks.has(index))
        .flatMap(({ name, members = [] }) =>
          members.map((each) => [`${name}.${each.name}`, each.offset, each.size, each.type]),
        ),
    ),
    table(
      ["For", "Vulkan needs any of"],
      module.requirements.map(({ reason, any_of }) => [
        reason,
        any_of.map((way) => way.feature ?? way.property ?? way.provided_by.join(", ")).join(", "),
      ]),
    ),
  ].flat();
}

export function reflectionTables({ input, result, liveInputs }: Report): HTMLElement {
  const column = (title: string, side?: Side, live?: string) =>
    element(
      "div",
      {},
      element("h3", {}, title),
      ...table(["Live inputs"], live ? [[live]] : []),
      ...(side?.reflection ? tablesOf(side.reflection) : [hint("Nothing to show.")]),
    );
  return element(
    "div",
    { className: "columns" },
    column("Input", input),
    column("Result", result, liveInputs),
  );
}

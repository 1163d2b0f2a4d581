// The form beside the editors.
import { passes, type SpecializationConstant } from "spry";

import { byId, element, hint } from "./dom.js";

export class Settings {
  readonly #form = byId("settings", HTMLFormElement);
  /** In the order in which they were ticked. */
  readonly #passes = new Set<string>();
  #constantsShown = "";

  constructor(onChange: () => void) {
    for (const { flag, summary, valueName } of passes) {
      if (valueName || !flag.startsWith("--")) continue;
      const box = element("input", { type: "checkbox" });
      box.oninput = () => {
        if (!this.#passes.delete(flag)) this.#passes.add(flag);
        byId("pass-count").textContent = this.#passes.size ? `(${this.#passes.size})` : "";
      };
      byId("passes").append(element("label", { title: summary }, box, flag.slice(2)));
    }
    this.#form.oninput = onChange;
    this.#form.onsubmit = (event) => event.preventDefault();
  }

  #values(name: string): string[] {
    const text = (new FormData(this.#form).getAll(name) as string[]).join(" ");
    return text.match(/(?:"[^"]*"|\S)+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
  }

  get flags(): string[] {
    return [...this.#values("recipe"), ...this.#passes, ...this.#values("flag")];
  }

  get constants(): Record<string, string> {
    const fields = [...byId("constants").querySelectorAll("input")];
    const values = fields.map(({ name, value }) => [name, value.trim()] as const);
    return Object.fromEntries(values.filter(([, value]) => value));
  }

  /** Keeps the values of the ids that remain. */
  showConstants(constants: SpecializationConstant[]): void {
    const shown = JSON.stringify(constants);
    if (shown === this.#constantsShown) return;
    this.#constantsShown = shown;
    const values = this.constants;
    const fields = [...new Map(constants.map((each) => [each.id, each])).values()].map((each) => {
      const input = element("input", {
        name: String(each.id),
        value: values[each.id] ?? "",
        placeholder: each.default,
        spellcheck: false,
        autocomplete: "off",
      });
      const title = `SpecId ${each.id}, ${each.type}`;
      return element("label", { className: "field", title }, each.name || title, input);
    });
    const note = fields.length ? "An empty one stays specializable." : "This module has none.";
    byId("constants").replaceChildren(...fields, hint(note));
  }
}

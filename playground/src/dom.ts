/** Strings become text nodes, so nothing from a module is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string, type?: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return found as T;
}

export function hint(text: string): HTMLElement {
  return element("p", { className: "hint" }, text);
}

/** A group of radio buttons. */
export class Choice {
  readonly #buttons: HTMLInputElement[];

  constructor(
    name: string,
    private readonly onChange: (value: string) => void,
  ) {
    this.#buttons = [...document.querySelectorAll<HTMLInputElement>(`input[name=${name}]`)];
    for (const button of this.#buttons) button.onchange = () => onChange(button.value);
  }

  get value(): string {
    return this.#buttons.find(({ checked }) => checked)?.value ?? "";
  }

  set value(value: string) {
    for (const button of this.#buttons) button.checked = button.value === value;
    this.onChange(value);
  }
}

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Problem } from "spry";

import { highlightDiff, highlightTokens } from "./highlight.js";

/** Tab is left unbound, so that it moves the focus on. */
function common(label: string): Extension {
  return [
    lineNumbers(),
    highlightTokens,
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    EditorView.contentAttributes.of({ "aria-label": label }),
    // The page opens a dropped file, which the editor would insert.
    EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  ];
}

export class InputEditor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, onEdit: () => void) {
    const extensions = [
      common("Input"),
      history(),
      lintGutter(),
      placeholder("Paste assembly or the readable IL, or drop a .spv file."),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((each) => each.docChanged && !each.isUserEvent("load"))) onEdit();
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** It can be undone, but is no edit. */
  set text(insert: string) {
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert },
      selection: { anchor: 0 },
      scrollIntoView: true,
      userEvent: "load",
    });
  }

  /** From the column, or else the line's first word, to the line's end. */
  #range({ line = 1, column }: Problem) {
    const { doc } = this.#view.state;
    const { from, to, text } = doc.line(Math.min(line, doc.lines));
    const before = column
      ? Array.from(text)
          .slice(0, column - 1)
          .join("").length
      : text.length - text.trimStart().length;
    return { from: from + before, to };
  }

  mark(problems: Problem[]): void {
    const diagnostics = problems
      .filter(({ line }) => line)
      .map((each) => ({ ...this.#range(each), severity: "error" as const, message: each.message }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  goTo(problem: Problem): void {
    const anchor = this.#range(problem).from;
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.#view.dispatch({ selection: { anchor }, effects });
    this.#view.focus();
  }
}

export class ResultView {
  readonly #view: EditorView;
  #shown = "";

  constructor(parent: HTMLElement) {
    const extensions = [common("Result"), highlightDiff, EditorState.readOnly.of(true)];
    this.#view = new EditorView({ parent, extensions });
  }

  show(text: string): void {
    if (text === this.#shown) return;
    this.#shown = text;
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }
}

// Colours for both text forms and for diffs. Only the lines in view are read, so a text's size
// does not matter.
import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";
import type { EditorView, ViewUpdate } from "@codemirror/view";

const quoted = String.raw`"(?:\\.|[^"\\])*"?`;
const tokens = {
  comment: ";.*",
  id: String.raw`%(?:${quoted}|[\w.]+)(?:#\d+)?`,
  opcode: String.raw`\b(?:Op[A-Z]\w*|define|spil|spirv)\b`,
  type: String.raw`\b(?:void|bool|ptr|[suf]\d+|bf16|f8e\dm\d)\b`,
  literal: String.raw`${quoted}|\b(?:\d[\w.]*(?:(?<=[ep])[-+]\d+)?|true|false|null|undef)\b`,
};
const diffLines = { added: String.raw`^\+`, removed: "^-", heading: "^@@" };

/** `patterns` are by the class that they give. */
function decorate(patterns: Record<string, string>, kind: "mark" | "line") {
  const names = Object.keys(patterns);
  const decorations = names.map((name) => Decoration[kind]({ class: name }));
  const matcher = new MatchDecorator({
    regexp: new RegExp(names.map((name) => `(${patterns[name]})`).join("|"), "g"),
    decorate(add, from, to, match) {
      const decoration = decorations[match.indexOf(match[0], 1) - 1];
      if (decoration) add(from, kind === "line" ? from : to, decoration);
    },
  });
  return ViewPlugin.define(
    (view: EditorView) => ({
      decorations: matcher.createDeco(view),
      update({ docChanged, viewportChanged }: ViewUpdate) {
        if (docChanged || viewportChanged) this.decorations = matcher.createDeco(view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

export const highlightTokens = decorate(tokens, "mark");
export const highlightDiff = decorate(diffLines, "line");

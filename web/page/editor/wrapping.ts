// Long lines wrap under their own indentation, so that YAML keeps its shape in a narrow editor.

import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const DEEPEST = 21;

/** Keeps a matcher's decorations up to date. */
export function decorating(matcher: MatchDecorator): Extension {
  return ViewPlugin.define(
    (view) => ({
      marks: matcher.createDeco(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.viewportChanged) this.marks = matcher.createDeco(update.view);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

/** A first word as long as this, such as a Tool Shed id, may not fit beside its indentation. */
const LONG_WORD = 28;

const hanging = new MatchDecorator({
  regexp: /^( *)([^ ]+)/g,
  decorate(add, from, _to, [, indent = "", word = ""]) {
    // One column in is no level of YAML, so the rest of a line is never taken for what is under it.
    const hang = `--hang: ${Math.min(indent.length + 1, DEEPEST)}ch`;
    const style = word.length < LONG_WORD ? hang : `${hang}; word-break: break-all`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

export const wrapping: Extension = [EditorView.lineWrapping, decorating(hanging)];

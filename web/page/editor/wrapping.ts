// Long lines wrap under their own indentation, so that YAML keeps its shape in a narrow editor.

import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const DEEPEST = 20;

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

const hanging = new MatchDecorator({
  regexp: /^ *[^ ]/g,
  decorate(add, from, to) {
    add(from, from, Decoration.line({ attributes: { style: `--hang: ${Math.min(to - from + 1, DEEPEST)}ch` } }));
  },
});

export const wrapping: Extension = [EditorView.lineWrapping, decorating(hanging)];

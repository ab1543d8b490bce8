// Highlights what the search over all files has found in this one.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";

import { rangeOf, type Stretch } from "./places.js";

export const setMatches = StateEffect.define<{ all: Stretch[]; chosen: Stretch | null }>();

const found = Decoration.mark({ class: "found" });
const chosenOne = Decoration.mark({ class: "found chosen" });

export const matches = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { changes, effects, newDoc }) {
    const given = effects.find((effect) => effect.is(setMatches))?.value;
    if (!given) return old.map(changes);
    const marks = given.all.flatMap((place) => {
      const { from, to } = rangeOf(newDoc, place);
      const isChosen = place.line === given.chosen?.line && place.column === given.chosen.column;
      return from < to ? [(isChosen ? chosenOne : found).range(from, to)] : [];
    });
    return Decoration.set(marks, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

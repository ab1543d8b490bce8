// The gutter that marks each rule, and whether it fired for the job.

import { RangeSet, StateEffect, StateField, type Extension, type Text } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";

const TITLES = {
  fired: "Fired for this job: click to see why",
  passed: "Did not fire: click to see why",
  failed: "Could not be tested: click to see why",
  unreached: "Not reached by this job: click to see why",
};

type State = keyof typeof TITLES;

/** The lines of all the rules, or null while those are as they were; and the state of each rule that ran. */
export type RuleMarks = [all: number[] | null, ran: [line: number, state: State][]];

class Marker extends GutterMarker {
  constructor(readonly state: State) {
    super();
  }

  override eq({ state }: Marker): boolean {
    return state === this.state;
  }

  override toDOM(): Node {
    return Object.assign(document.createElement("span"), { className: `dot ${this.state}`, title: TITLES[this.state] });
  }
}

export const setRuleMarks = StateEffect.define<RuleMarks>();

function linesOf(marks: RangeSet<Marker>, doc: Text): number[] {
  const lines: number[] = [];
  marks.between(0, doc.length, (from) => void lines.push(doc.lineAt(from).number));
  return lines;
}

const markers = StateField.define<RangeSet<Marker>>({
  create: () => RangeSet.empty,
  update(old, { changes, effects, newDoc }) {
    const moved = old.map(changes);
    const given = effects.find((effect) => effect.is(setRuleMarks))?.value as RuleMarks | undefined;
    if (!given) return moved;
    const states = new Map<number, State>((given[0] ?? linesOf(moved, newDoc)).map((line) => [line, "unreached"]));
    // A destination's rule, or one in a template's loop, may run many times.
    for (const [line, state] of given[1]) if (states.get(line) !== "fired") states.set(line, state);
    const shown = [...states].filter(([line]) => line >= 1 && line <= newDoc.lines);
    return RangeSet.of(
      shown.map(([line, state]) => new Marker(state).range(newDoc.line(line).from)),
      true,
    );
  },
});

export function ruleGutter(chosen: (line: number) => void): Extension {
  return [
    markers,
    gutter({
      class: "cm-rules",
      markers: (view) => view.state.field(markers),
      domEventHandlers: {
        click({ state }, { from }) {
          state.field(markers).between(from, from, () => chosen(state.doc.lineAt(from).number));
          return true;
        },
      },
    }),
  ];
}

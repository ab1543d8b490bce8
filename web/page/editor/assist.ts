// Completion and hover documentation. A completion is only ever accepted on purpose.

import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  completionStatus,
  insertCompletionText,
  moveCompletionSelection,
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { Prec, type EditorState, type Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, type Command, type Tooltip } from "@codemirror/view";

import type { Completions, Hover } from "../../generated/types.js";
import { callWorkbench } from "../engine.js";
import type { Rules } from "../workbench.js";
import { rangeOf } from "./places.js";

/** A heading, a sentence and a code, as text nodes. What the engine has in backticks is set as code. */
export function note(title: string, about: string, code = ""): HTMLElement {
  const element = (tag: string, className: string, ...children: (Node | string)[]): HTMLElement => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };
  const prose = (text: string): (Node | string)[] =>
    text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
  const aside = element("p", "hint", ...prose(about), " ", element("span", "code", code));
  return element("div", "note", element("p", "", ...prose(title)), aside);
}

let presentRules = (): string => `{ "files": [] }`;

export function lendRules(rules: typeof presentRules): void {
  presentRules = rules;
}

/** Puts a question about a position to the engine. While the rules cannot even be rendered, there is no answer. */
async function askAt<T>(
  question: "complete" | "hover",
  name: string,
  { doc }: EditorState,
  at: number,
): Promise<T | undefined> {
  const [rules, file, line] = [JSON.parse(presentRules()) as Rules, { name, text: doc.toString() }, doc.lineAt(at)];
  const files = rules.files.map((other) => (other.name === name ? file : other));
  const cursor = { file, line: line.number, column: [...line.text.slice(0, at - line.from)].length + 1 };
  return callWorkbench<T>(question, { ...rules, files }, cursor).catch(() => undefined);
}

async function complete(context: CompletionContext, name: string): Promise<CompletionResult | null> {
  context.addEventListener("abort", () => undefined, { onDocChange: true });
  const found = await askAt<Completions>("complete", name, context.state, context.pos);
  if (!found || !(context.explicit || found.is_helpful)) return null;
  const { from, to } = rangeOf(context.state.doc, found.place);
  const options = found.items.map(({ label, text, title, about }): Completion => ({
    label,
    apply: (view) => view.dispatch(insertCompletionText(view.state, text, from, to)),
    info: () => note(title, about),
  }));
  return { from, options, filter: false };
}

async function explain({ state }: EditorView, at: number, name: string): Promise<Tooltip | null> {
  const found = await askAt<Hover | null>("hover", name, state, at);
  if (!found) return null;
  const { from, to } = rangeOf(state.doc, found.place);
  const dom = note(found.title, found.about);
  dom.append(...found.items.flatMap((item) => note(item, "").firstChild ?? []));
  return { pos: from, end: to, above: true, create: () => ({ dom }) };
}

/** Tab and a click accept a completion. Enter starts a new line, unless the list was just asked for or moved through. */
function completionKeys(): Extension {
  let isChoosing = false;
  const choosing =
    (command: Command): Command =>
    (view) =>
      (isChoosing = command(view));
  const keys = keymap.of([
    { key: "Ctrl-Space", run: choosing(startCompletion) },
    { mac: "Alt-i", run: choosing(startCompletion) },
    { key: "ArrowDown", run: choosing(moveCompletionSelection(true)) },
    { key: "ArrowUp", run: choosing(moveCompletionSelection(false)) },
    { key: "Escape", run: closeCompletion },
    { key: "Tab", run: acceptCompletion },
    { key: "Enter", run: (view) => isChoosing && acceptCompletion(view) },
  ]);
  const forget = EditorView.updateListener.of(({ docChanged, state }) => {
    if (docChanged || completionStatus(state) === null) isChoosing = false;
  });
  return [Prec.highest(keys), forget];
}

export function assist(name: string): Extension {
  return [
    autocompletion({ override: [(context) => complete(context, name)], icons: false, defaultKeymap: false }),
    completionKeys(),
    hoverTooltip((view, at) => explain(view, at, name)),
  ];
}

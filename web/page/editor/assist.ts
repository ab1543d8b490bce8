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

import { isRhai } from "./language.js";
import { surroundings } from "./surroundings.js";
import { choiceAt, type Choice, type Vocabulary, type Word } from "./words.js";

export type { Vocabulary };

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

const WORD_BEFORE = { key: /\w*$/, code: /(\w(\w|\??\.)*)?$/, value: /[^\s,[{"']*$/ };
const WORD_AFTER = { key: /^\w*/, code: /^\w*/, value: /^[^\s,\]}"']*/ };

/** The words that may stand at a position, and the part of one that is written before and after it. */
function wordsAt({ doc }: EditorState, at: number, vocabulary: Vocabulary): Choice & { before: string; after: string } {
  const [{ text, from }, around, inRhai] = [doc.lineAt(at), surroundings(doc, at), isRhai(doc.toString())];
  const { kind, words } = choiceAt(around, inRhai, vocabulary);
  const written = kind === "value" && around.value !== null ? around.value : text.slice(0, at - from);
  const isRemark = around.inComment || (inRhai && kind === "code" && /(^|\s)\/\//.test(written));
  const [before, after] = [WORD_BEFORE[kind].exec(written)?.[0], WORD_AFTER[kind].exec(text.slice(at - from))?.[0]];
  return { kind, words: isRemark ? [] : words, before: before ?? "", after: after ?? "" };
}

const withoutQuestionMarks = (written: string): string => written.replaceAll("?.", ".");

/** The words that start with what was typed, and then those with a later part that does. */
function matching(words: Word[], typed: string): Word[] {
  const hasPart = ({ name }: Word): boolean => [..."._-/"].some((mark) => name.includes(mark + typed));
  const starts = ({ name }: Word): boolean => name.startsWith(typed) && !name.includes(".", typed.length);
  const others = words.filter((word) => !starts(word) && (word.name.startsWith(typed) || hasPart(word)));
  return [...words.filter(starts), ...others];
}

function complete({ state, pos, explicit }: CompletionContext, vocabulary: Vocabulary): CompletionResult | null {
  const { kind, words, before, after } = wordsAt(state, pos, vocabulary);
  const [from, to, typed] = [pos - before.length, pos + after.length, withoutQuestionMarks(before)];
  const mark = state.sliceDoc(Math.max(from - 2, 0), from);
  const isWanted = before === "" ? kind === "value" && mark === ": " : !/^\d/.test(before) && !mark.endsWith(".");
  // A word that is whole needs no help.
  if (!explicit && (!isWanted || words.some(({ name }) => name === typed + after))) return null;
  const hasColon = /^\s*:/.test(state.sliceDoc(to, state.doc.lineAt(to).to));
  const option = ({ name, title, about, colon = "" }: Word): Completion => {
    const word = name.startsWith(typed) ? before + name.slice(typed.length) : name;
    const text = (kind === "value" && mark.endsWith(":") ? " " : "") + word + (hasColon ? "" : colon);
    return {
      label: name,
      apply: (view) => view.dispatch(insertCompletionText(view.state, text, from, to)),
      info: () => note(title, about),
    };
  };
  return { from, options: matching(words, typed).map(option), filter: false };
}

function explain({ state }: EditorView, at: number, vocabulary: Vocabulary): Tooltip | null {
  const { words, before, after } = wordsAt(state, at, vocabulary);
  const word = words.find(({ name }) => name === withoutQuestionMarks(before + after));
  if (!word) return null;
  return {
    pos: at - before.length,
    end: at + after.length,
    above: true,
    create: () => ({ dom: note(word.title, word.about) }),
  };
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

export function assist(vocabulary: () => Vocabulary): Extension {
  return [
    autocompletion({ override: [(context) => complete(context, vocabulary())], icons: false, defaultKeymap: false }),
    completionKeys(),
    hoverTooltip((view, at) => explain(view, at, vocabulary())),
  ];
}

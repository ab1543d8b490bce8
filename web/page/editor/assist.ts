// Completion and hover documentation: the format's keys and helpers, and the tags and variables of these rules.

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { Extension, Text } from "@codemirror/state";
import { hoverTooltip, type EditorView, type Tooltip } from "@codemirror/view";

import type { Outline, Reference, Term, TermGroup } from "../../package/src/browser.js";
import { isCode, isTemplate } from "./language.js";

/** Either part is null until the engine has answered. */
export type Vocabulary = [reference: Reference | null, outline: Outline | null];

interface Word {
  name: string;
  /** The heading of its documentation. */
  title: string;
  about: string;
  /** What completing it types, if more than its name. */
  typed?: string;
}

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

const KEY = /^(\s*(?:- +)*)([^\s#].*?):(?:\s|$)/;

/** The keys above a position, read from indentation, which still works when the YAML is half typed. */
function surroundings(doc: Text, at: number): { path: string[]; inValue: boolean; before: string } {
  const line = doc.lineAt(at);
  const before = line.text.slice(0, at - line.from);
  const own = KEY.exec(before);
  const path = own?.[2] ? [own[2]] : [];
  // A list may stand at its key's own indentation.
  let indent = /^\s*(?:- +)*/.exec(before)?.[0].length ?? 0;
  for (let number = line.number - 1; number > 0 && indent > 0; number--) {
    const [, lead, key] = KEY.exec(doc.line(number).text) ?? [];
    if (lead === undefined || key === undefined || lead.length >= indent) continue;
    path.unshift(key);
    indent = lead.length;
  }
  // Lines of a block of code look like keys too.
  const code = path.findIndex((_, index) => isCode(path.slice(0, index + 1)));
  return { path: code < 0 ? path : path.slice(0, code + 1), inValue: !!own || code >= 0, before };
}

function tagWords(outline: Outline | null): Word[] {
  return (outline?.tags ?? []).map(({ name, destinations }) => ({
    name,
    title: `Tag \`${name}\``,
    about: destinations.length > 0 ? `${destinations.slice(0, 12).join(", ")}.` : "No destination lists it.",
  }));
}

function variableWords(outline: Outline | null): Word[] {
  return (outline?.variables ?? []).map(({ name, value, place }) => ({
    name,
    title: `Context variable \`${name}\``,
    about: `First set to \`${value.slice(0, 200)}\`${place ? ` at ${place.file}:${place.line}` : ""}.`,
  }));
}

const termsOf = (groups: TermGroup[], name: string | null): Term[] =>
  groups.find((group) => group.name === name)?.terms ?? [];

/** The keys that the mapping at `path` takes. */
function keyWords(path: string[], groups: TermGroup[]): Word[] {
  let [terms, awaitsName] = [termsOf(groups, "file"), false];
  for (const key of path) {
    const term = terms.find(({ name }) => name === key);
    if (awaitsName) awaitsName = false;
    else [terms, awaitsName] = [termsOf(groups, term?.group ?? null), !!term?.holds_many && !/^list/.test(term.takes)];
  }
  const word = ({ name, takes, description }: Term): Word => ({
    name,
    title: `\`${name}\`: ${takes}`,
    about: description,
    typed: /^(mapping|list)/.test(takes) ? `${name}:` : `${name}: `,
  });
  return awaitsName ? [] : terms.map(word);
}

/** The free names of rule code, and what follows their dots. */
function codeWords(groups: TermGroup[], group = "variables", prefix = ""): Word[] {
  return termsOf(groups, group).flatMap(({ name, takes, description, group: inner }) => {
    const kind = takes.startsWith("(") ? `${takes}\`` : `\`${takes && `: ${takes}`}`;
    const own = { name: prefix + name, title: `\`${prefix}${name}${kind}`, about: description };
    return [own, ...(inner ? codeWords(groups, inner, `${own.name}.`) : [])];
  });
}

/** The words that may start at a position. */
function wordsAt(doc: Text, at: number, [reference, outline]: Vocabulary): Word[] {
  const { path, inValue, before } = surroundings(doc, at);
  if (/(^|\s)#/.test(before)) return [];
  if (isCode(path) || (isTemplate(path) && /\{[^}]*$/.test(before))) {
    return [...codeWords(reference?.names ?? []), ...variableWords(outline)];
  }
  if (path.at(-2) === "scheduling") return tagWords(outline);
  if (inValue) return [];
  return path.at(-1) === "context" ? variableWords(outline) : keyWords(path, reference?.keys ?? []);
}

/** Tags may hold dashes, which in code are subtractions. */
function wordBefore(doc: Text, at: number): number {
  const { path, before } = surroundings(doc, at);
  return at - ((path.at(-2) === "scheduling" ? /\w[\w.-]*$/ : /\w[\w.]*$/).exec(before)?.[0].length ?? 0);
}

function complete({ state, pos, explicit }: CompletionContext, vocabulary: Vocabulary): CompletionResult | null {
  const from = wordBefore(state.doc, pos);
  if ((from === pos && !explicit) || /^\d/.test(state.sliceDoc(from, pos))) return null;
  const option = ({ name, title, about, typed }: Word): Completion => ({
    label: name,
    apply: typed,
    info: () => note(title, about),
  });
  return { from, options: wordsAt(state.doc, from, vocabulary).map(option), validFor: /^[\w.]*$/ };
}

function explain({ state }: EditorView, at: number, vocabulary: Vocabulary): Tooltip | null {
  const from = wordBefore(state.doc, at);
  const rest = state.sliceDoc(from, state.doc.lineAt(at).to);
  const isHere = ({ name }: Word): boolean =>
    rest.startsWith(name) && from + name.length >= at && !/\w/.test(rest.charAt(name.length));
  const [word] = wordsAt(state.doc, from, vocabulary)
    .filter(isHere)
    .sort((one, other) => one.name.length - other.name.length);
  if (!word) return null;
  return {
    pos: from,
    end: from + word.name.length,
    above: true,
    create: () => ({ dom: note(word.title, word.about) }),
  };
}

export function assist(vocabulary: () => Vocabulary): Extension {
  return [
    autocompletion({ override: [(context) => complete(context, vocabulary())], icons: false }),
    hoverTooltip((view, at) => explain(view, at, vocabulary())),
  ];
}

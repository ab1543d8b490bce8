// The words that may stand at a place in a rule file: the format's keys and helpers, and these rules' own names.

import type { Outline, Reference, Term, TermGroup } from "../../package/src/browser.js";
import { isCode, isTemplate } from "./language.js";
import type { Surroundings } from "./surroundings.js";

/** Either part is null until the engine has answered. */
export type Vocabulary = [reference: Reference | null, outline: Outline | null];

export interface Word {
  name: string;
  /** The heading of its documentation. */
  title: string;
  about: string;
  /** What follows a key: its colon, and a space if its value goes on the same line. */
  colon?: string;
}

export interface Choice {
  words: Word[];
  /** Code has dotted names. A value is one of a few, and may hold dashes and slashes. */
  kind: "key" | "code" | "value";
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

/** The entries that the one at `path` can inherit from: those of its own section, or for `global` of any. */
function entryWords([section, own]: string[], outline: Outline | null): Word[] {
  const sections = (outline?.entries ?? []).filter((each) => section === "global" || each.section === section);
  const words = sections.flatMap(({ section, keys }) =>
    keys.map((name): [string, Word] => [name, { name, title: `\`${name}\``, about: `An entry of \`${section}\`.` }]),
  );
  return [...new Map(words).values()].filter(({ name }) => name !== own);
}

const termsOf = (groups: TermGroup[], name: string | null): Term[] =>
  groups.find((group) => group.name === name)?.terms ?? [];

/** The keys that the mapping at `path` takes. */
function keysAt(path: string[], groups: TermGroup[]): Term[] {
  let [terms, awaitsName] = [termsOf(groups, "file"), false];
  for (const key of path) {
    const term = terms.find(({ name }) => name === key);
    if (awaitsName) awaitsName = false;
    else [terms, awaitsName] = [termsOf(groups, term?.group ?? null), !!term?.holds_many && !/^list/.test(term.takes)];
  }
  return awaitsName ? [] : terms;
}

const keyWord = ({ name, takes, description }: Term): Word => ({
  name,
  title: `\`${name}\`: ${takes}`,
  about: description,
  colon: /^(mapping|list)/.test(takes) ? ":" : ": ",
});

/** The values of a key that takes one of a few. */
function valueWords({ name: key, takes, description }: Term): Word[] {
  const names = takes === "boolean" ? ["true", "false"] : takes.split("`").filter((_, index) => index % 2);
  return names.map((name) => ({ name, title: `\`${key}: ${name}\``, about: description }));
}

/** The free names of rule code, and what follows their dots. */
function codeWords(groups: TermGroup[], group = "variables", prefix = ""): Word[] {
  return termsOf(groups, group).flatMap(({ name, takes, description, group: inner }) => {
    const kind = takes.startsWith("(") ? `${takes}\`` : `\`${takes && `: ${takes}`}`;
    const own = { name: prefix + name, title: `\`${prefix}${name}${kind}`, about: description };
    return [own, ...(inner ? codeWords(groups, inner, `${own.name}.`) : [])];
  });
}

export function choiceAt({ path, value }: Surroundings, isRhai: boolean, [reference, outline]: Vocabulary): Choice {
  const [keys, key] = [reference?.keys ?? [], path.at(-1)];
  if (isCode(path) || (isTemplate(path) && /\{[^}]*$/.test(value ?? ""))) {
    const names = (isRhai ? reference?.rhai_names : reference?.names) ?? [];
    return { kind: "code", words: [...codeWords(names), ...variableWords(outline)] };
  }
  if (path.at(-2) === "scheduling") return { kind: "value", words: tagWords(outline) };
  if (value === null) {
    return { kind: "key", words: key === "context" ? variableWords(outline) : keysAt(path, keys).map(keyWord) };
  }
  const term = keysAt(path.slice(0, -1), keys).find(({ name }) => name === key);
  if (term?.name.endsWith("inherits")) return { kind: "value", words: entryWords(path, outline) };
  return { kind: "value", words: term ? valueWords(term) : [] };
}

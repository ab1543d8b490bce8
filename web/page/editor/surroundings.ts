// Where the cursor is in a rule file. It is read from indentation and brackets, which work while the YAML is half typed.

import type { Text } from "@codemirror/state";

import { isCode } from "./language.js";

export interface Surroundings {
  /** The keys above the position. */
  path: string[];
  /** The value as far as the position, on its own line; or null where a key is being written. */
  value: string | null;
  inComment: boolean;
}

const KEY = /^(\s*(?:- +)*)([^\s#{[].*?):(?:\s+|$)/;
/** A quoted text (even an open one), a colon that ends a key, or any one character. */
const TOKEN = /(?<=(?:^|[[{,:])\s*)(?:"(?:[^"\\]|\\.)*"?|'[^']*'?)|:(?:\s+|$)|./g;

/** Follows `{a: {b: [` into the brackets that are still open at the end of `text`. */
function insideBrackets(path: string[], text: string): Pick<Surroundings, "path" | "value"> {
  const open: { isList: boolean; key?: string }[] = [];
  let written = "";
  for (const [token] of text.matchAll(TOKEN)) {
    const inner = open.at(-1);
    if (token === "{" || token === "[") open.push({ isList: token === "[" });
    else if (token === "}" || token === "]") open.pop();
    else if (token === "," && inner) inner.key = undefined;
    else if (token.startsWith(":") && inner) inner.key = written.trim();
    else {
      written += token;
      continue;
    }
    written = "";
  }
  const isKey = open.at(-1)?.isList === false && open.at(-1)?.key === undefined;
  return { path: [...path, ...open.flatMap(({ key }) => key ?? [])], value: isKey ? null : written };
}

export function surroundings(doc: Text, at: number): Surroundings {
  const line = doc.lineAt(at);
  const before = line.text.slice(0, at - line.from);
  const own = KEY.exec(before);
  const above = own?.[2] ? [own[2]] : [];
  // A list may stand at its key's own indentation.
  const lead = /^\s*(?:- +)*/.exec(before)?.[0].length ?? 0;
  for (let [number, indent] = [line.number - 1, lead]; number > 0 && indent > 0; number--) {
    const [, itsLead, key] = KEY.exec(doc.line(number).text) ?? [];
    if (itsLead === undefined || key === undefined || itsLead.length >= indent) continue;
    above.unshift(key);
    indent = itsLead.length;
  }
  // `#{` starts a map in Rhai.
  const inComment = /(^|\s)#(?!\{)/.test(before);
  // Lines of a block of code look like keys too.
  const code = above.findIndex((_, index) => isCode(above.slice(0, index + 1)));
  if (code >= 0) return { path: above.slice(0, code + 1), value: before, inComment };
  const rest = before.slice(own?.[0].length ?? lead);
  if (/^[[{]/.test(rest)) return { ...insideBrackets(above, rest), inComment };
  return { path: above, value: own ? rest : null, inComment };
}

// The editor's lines all end in a line feed. A file's may end in any way, each in its own, and stay as they were.

import type { ChangeSet } from "@codemirror/state";

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");

/** The file's `text` after the changes that made the editor's text `edited`. A new line ends as the one that it splits. */
export function withChanges(text: string, changes: ChangeSet, edited: string): string {
  if (!text.includes("\r")) return edited;
  let [result, inText, inEditor] = ["", 0, 0];
  const advance = (to: number): string => {
    const start = inText;
    for (; inEditor < to; inEditor++) inText += text.startsWith("\r\n", inText) ? 2 : 1;
    return text.slice(start, inText);
  };
  const lineEnd = (): string => (/\r\n?|\n/.exec(text.slice(inText)) ?? /\r\n?/.exec(text))?.[0] ?? "\n";
  changes.iterChanges((from, to, _from, _to, inserted) => {
    result += advance(from) + inserted.sliceString(0, inserted.length, lineEnd());
    advance(to);
  });
  result += text.slice(inText);
  // A lone carriage return that has come to stand before a line feed would make one line end of two.
  return withLineFeeds(result) === edited ? result : edited;
}

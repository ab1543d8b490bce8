// Finding the engine's places in the editor's text.

import type { Text } from "@codemirror/state";

/** Lines and columns count from 1, and columns in characters. */
export interface Stretch {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

function offsetOf(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(Math.max(line, 1));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

export function rangeOf(doc: Text, place: Stretch): { from: number; to: number } {
  const from = offsetOf(doc, place.line, place.column);
  return { from, to: Math.max(from, offsetOf(doc, place.end_line, place.end_column)) };
}

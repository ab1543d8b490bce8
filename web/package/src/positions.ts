// The engine counts columns in characters, and JavaScript's strings and editors count in UTF-16 code units.

import type { Data, Place } from "../../generated/types.js";
import type { RuleFile } from "./engine.js";

/** A place in UTF-16 code units: `text.slice(start, end)` is what it covers. Columns count from 1. */
export interface Utf16Range {
  start: number;
  end: number;
  column: number;
  end_column: number;
}

/** `T`, with `utf16` beside every place in it. Plain data has none, and no end to its nesting. */
export type Located<T> = [Data] extends [T] ? T : LocatedParts<T>;

type LocatedParts<T> = T extends Place
  ? { [Key in keyof T]: Located<T[Key]> } & { utf16: Utf16Range }
  : T extends object
    ? { [Key in keyof T]: Located<T[Key]> }
    : T;

export class Positions {
  private readonly lineStarts = new Map<RuleFile, number[]>();

  constructor(private readonly files: readonly RuleFile[]) {}

  /** Adds `utf16` to every place in a result. */
  locate<T>(result: T): Located<T> {
    if (typeof result === "object" && result !== null) {
      for (const inner of Object.values(result)) this.locate(inner);
      const place = result as unknown as Place;
      const file = typeof place.end_column === "number" && this.files.find(({ name }) => name === place.file);
      if (file) {
        const [start, column] = this.find(file, place.line, place.column);
        const [end, end_column] = this.find(file, place.end_line, place.end_column);
        Object.assign(result, { utf16: { start, end, column, end_column } });
      }
    }
    return result as Located<T>;
  }

  private find(file: RuleFile, line: number, column: number): [offset: number, column: number] {
    const { text } = file;
    // The engine does not count a byte order mark.
    const starts = this.lineStarts.get(file) ?? [
      text.startsWith("\ufeff") ? 1 : 0,
      ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
    ];
    this.lineStarts.set(file, starts);
    const start = starts[line - 1] ?? text.length;
    let offset = start;
    for (let passed = 1; passed < column && offset < text.length; passed++) {
      offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
    }
    return [offset, offset - start + 1];
  }
}

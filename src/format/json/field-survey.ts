// Finds the columns of JSON files by reading their rows.

import * as J from "../../kernel/json-layout.ts";
import { Region } from "../../kernel/kernel.ts";
import { ROW_ENDS } from "../../kernel/layout.ts";
import type { RowReader } from "../file-format.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import type { GrowingColumns, JsonReader } from "./json-reader.ts";
import { Scanner } from "./scanner.ts";
import { kindOfLongNumber, mergeKinds, NO_VALUES, type ValueKinds } from "./value-kinds.ts";

const WORD = Int32Array.BYTES_PER_ELEMENT;
const EXPONENT = /e/i;

/** What a survey looks for. It is JSON. */
export interface SurveyOptions {
  /** Names that may be those of nested values. */
  paths: string[];
  findsKinds: boolean;
  /** Bad rows are skipped, and add no field. Otherwise they are errors. */
  keepsBadRows: boolean;
}

/** What some rows hold, beside their fields. It is JSON. */
export interface SurveyTotals {
  rows: number;
  /** The paths that a row has. */
  paths: string[];
  /** By the name of a field or a path. */
  kinds: [string, ValueKinds][];
}

/** One thread's survey of one side. */
export class FieldSurvey implements GrowingColumns {
  /** In the order in which they first appeared. */
  readonly fields: string[] = [];
  readonly paths: string[];
  readonly skipsValues: boolean;
  nameBytes = 0;
  private rows = 0;
  private readonly known = new Set<string>();
  private readonly seenPaths = new Set<string>();
  private readonly kinds = new Map<string, ValueKinds>();
  private readonly keepsBadRows: boolean;
  private readonly buffers: ReadBuffers;
  private readonly notes: Region;

  constructor({ paths, findsKinds, keepsBadRows }: SurveyOptions, buffers: ReadBuffers) {
    this.paths = paths;
    this.skipsValues = !findsKinds;
    this.keepsBadRows = keepsBadRows;
    this.buffers = buffers;
    this.notes = new Region(buffers.kernel, 0);
  }

  get totals(): SurveyTotals {
    return { rows: this.rows, paths: [...this.seenPaths], kinds: [...this.kinds] };
  }

  add(names: string[]): void {
    for (const name of names) {
      if (this.known.size === this.known.add(name).size) continue;
      this.fields.push(name);
      this.nameBytes += Buffer.byteLength(name);
    }
  }

  /** Reads the range that a reader of JSON is positioned on. `pause` is awaited between batches. */
  async read(reader: RowReader, pause?: () => void | Promise<void>): Promise<void> {
    const scanner = Scanner.of(this.buffers);
    (reader as JsonReader).growing = this;
    while (await reader.next(this.keepsBadRows)) {
      if (reader.rows === 0) continue;
      this.rows += reader.rows;
      for (const [number, path] of this.paths.entries()) if (scanner.hasSeenPath(number)) this.seenPaths.add(path);
      if (!this.skipsValues) this.noteKinds(reader);
      await pause?.();
    }
  }

  private noteKinds({ index, rows }: RowReader): void {
    const { kernel } = this.buffers;
    const { notes } = this;
    const names = [...this.fields, ...this.paths];
    const size = names.length * J.NOTED_WORDS * WORD;
    notes.ensure(size);
    kernel.view(notes.address, size).fill(0);
    kernel.loops.noteJsonKinds(index, rows, names.length, notes.address);
    names.forEach((name, column) => {
      const first = notes.address / WORD + column * J.NOTED_WORDS;
      const { words } = kernel;
      const flags = words[first + J.NOTED_KINDS];
      if (flags === 0) return;
      const [wholeDigits, scale] = [words[first + J.NOTED_WHOLE_DIGITS], words[first + J.NOTED_SCALE]];
      let kinds = mergeKinds(this.kinds.get(name) ?? NO_VALUES, { flags, wholeDigits, scale });
      if (flags & J.KIND_LONG_NUMBER && !(kinds.flags & (J.KIND_OTHER | J.KIND_BOOLEAN))) {
        const stride = ROW_ENDS + names.length;
        for (let row = 0, end = index / WORD + ROW_ENDS + column; row < rows; row++, end += stride) {
          const text = kernel.bytes.toString("latin1", words[end - 1] + 1, words[end]);
          if (text.length > J.SHORT_NUMBER || EXPONENT.test(text)) kinds = mergeKinds(kinds, kindOfLongNumber(text));
        }
      }
      this.kinds.set(name, kinds);
    });
  }
}

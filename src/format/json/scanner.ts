import { JsonScanner } from "#kernel-binary";
import { FIELD_SLOTS } from "../../kernel/json-layout.ts";
import { type Kernel, Region, randomSeed, sizedTexts } from "../../kernel/kernel.ts";
import { KEY_BYTES, MAX_COLUMNS, TAG_STRING } from "../../kernel/layout.ts";
import type { ReadBuffers } from "../read-buffers.ts";
import { encodeField, TAGGED_ROWS } from "../row-encoding.ts";
import type { JsonColumns } from "./json-layout.ts";

const WORD = Int32Array.BYTES_PER_ELEMENT;
/** A row's members take at most this many times its bytes. The worst is `"":1,`, which becomes 11 bytes. */
const MEMBER_GROWTH = 3;

/** Keys that lie end to end in kernel memory. */
class KeyList {
  used = 0;
  readonly region: Region;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.region = new Region(kernel, 0);
  }

  /** Returns the address of the list, which may have moved. */
  append(text: Buffer): number {
    const key = sizedTexts([text]);
    this.region.ensure(this.used + key.length, this.used);
    this.kernel.bytes.set(key, this.region.address + this.used);
    this.used += key.length;
    return this.region.address;
  }
}

const scanners = new WeakMap<Region, Scanner>();

/** The kernel's JSON scanner with its memory. A thread's readers share one, as they share their window. */
export class Scanner {
  readonly state: JsonScanner;
  private loaded?: JsonColumns;
  private readonly kernel: Kernel;
  private readonly labels: KeyList;
  private readonly names: KeyList;
  private readonly paths: KeyList;
  private readonly rows: Region;
  private readonly scratch: Region;
  private readonly stack: Region;

  static of(buffers: ReadBuffers): Scanner {
    return scanners.getOrInsertComputed(buffers.window, () => new Scanner(buffers.kernel));
  }

  private constructor(kernel: Kernel) {
    this.kernel = kernel;
    [this.labels, this.names, this.paths] = Array.from({ length: 3 }, () => new KeyList(kernel));
    [this.rows, this.scratch, this.stack] = Array.from({ length: 3 }, () => new Region(kernel, 0));
    this.state = kernel.create(JsonScanner, {
      nameOffsets: kernel.allocate(MAX_COLUMNS * WORD),
      values: kernel.allocate(MAX_COLUMNS * WORD),
      pathsSeen: kernel.allocate(MAX_COLUMNS * WORD),
      slots: kernel.allocate(FIELD_SLOTS * WORD),
      seed: randomSeed(),
    });
  }

  /** Makes the scanner read these columns. Between two calls with one object, fields may be appended to it. */
  load(columns: JsonColumns): void {
    const { kernel, state, labels, names, paths } = this;
    if (columns !== this.loaded) {
      this.loaded = columns;
      if (state.fields > 0) kernel.view(state.slots, FIELD_SLOTS * WORD).fill(0);
      kernel.view(state.pathsSeen, columns.paths.length * WORD).fill(0);
      state.fields = labels.used = names.used = paths.used = 0;
      state.pathCount = columns.paths.length;
      for (const path of columns.paths) state.paths = paths.append(Buffer.from(path));
    }
    for (const name of columns.fields.slice(state.fields)) {
      const nameOffset = names.used;
      state.labels = labels.append(Buffer.from(`${JSON.stringify(name)}:`));
      state.names = names.append(encodeField(TAGGED_ROWS, name));
      kernel.loops.addJsonField(state.address, nameOffset);
    }
  }

  /** Scans the lines that start in [start, limit), and end by `end`. Returns a JSON_ code. */
  scan(buffers: ReadBuffers, start: number, limit: number, end: number): number {
    const { state, rows, scratch, stack } = this;
    const { index, batchSize } = buffers;
    const bytes = end - start;
    rows.ensure(bytes * (1 + state.pathCount) + batchSize / WORD + state.fields + state.pathCount);
    scratch.ensure(bytes * MEMBER_GROWTH);
    stack.ensure(bytes);
    state.scratch = scratch.address;
    state.stack = stack.address;
    state.longestLine = buffers.limit.bytes;
    return this.kernel.loops.scanJson(state.address, start, limit, index, index + batchSize, rows.address);
  }

  /** Whether a row has had the path with this number since the columns were loaded. */
  hasSeenPath(number: number): boolean {
    return this.kernel.words[this.state.pathsSeen / WORD + number] !== 0;
  }

  /** After JSON_NEW_FIELD, the names of all fields of the row. */
  memberNames(): string[] {
    const { scratch, written } = this.state;
    const names: string[] = [];
    for (let key = scratch; key < written; key = this.keyEnd(this.keyEnd(key))) names.push(this.nameAt(key));
    return names;
  }

  /** The text of a key that holds a path or a tagged name. */
  nameAt(key: number): string {
    const { bytes } = this.kernel;
    const start = key + KEY_BYTES;
    return bytes.toString("utf8", bytes[start] === TAG_STRING ? start + 1 : start, this.keyEnd(key));
  }

  private keyEnd(key: number): number {
    return key + KEY_BYTES + this.kernel.data.getInt32(key, true);
  }
}

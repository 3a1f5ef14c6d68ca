// `--validate`: finds the first row of a side that repeats a key.

import type { Stage, Task } from "../../engine/program.ts";
import { writeRun } from "../../engine/runs.ts";
import { DataError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { openReader } from "../../format/formats.ts";
import { LEFT, ORIGIN_BYTES, RIGHT } from "../../kernel/join-layout.ts";
import { SIDE_NAMES } from "../options.ts";
import type { SideFile } from "../plan/side.ts";
import type { JoinBuffers } from "./join-buffers.ts";
import { indexBytes, TABLE_OVERHEAD } from "./joiner.ts";
import { handlePart, loadIfFits, type Part, type PartHandler } from "./parts.ts";
import { type Records, recordSizeAt } from "./record-buffer.ts";

/** The channel on which each thread sends the earliest duplicate key that it found, as JSON. */
export const REPEATS = "repeats";

/** The `code` of the error for a duplicate key whose rows cannot be located, because the records have no origins. */
export const KEY_REPEATS = "MRJOIN_KEY_REPEATS";

/** Two rows with the same key. Each is given by its origin, which is its byte offset in the side. */
interface Repeat {
  side: number;
  first: number;
  second: number;
}

function earlier(a: Repeat | undefined, b: Repeat): Repeat {
  return a && (a.side - b.side || a.second - b.second) < 0 ? a : b;
}

export class KeyCheckStage implements Stage, PartHandler {
  private side = LEFT;
  private earliest?: Repeat;
  private readonly buffers: JoinBuffers;

  constructor(buffers: JoinBuffers) {
    this.buffers = buffers;
  }

  async run(task: Task): Promise<void> {
    const { checksKeys, uniqueSides } = this.buffers.plan;
    for (this.side of checksKeys ? [LEFT, RIGHT] : uniqueSides) {
      const part: Part = [[], []];
      part[this.side] = task.segments(SIDE_NAMES[this.side]);
      await handlePart(this.buffers, this.buffers.joiner, task, part, this);
    }
  }

  cleanup(): void {
    const { workspace } = this.buffers;
    if (this.earliest) workspace.send(REPEATS, writeRun(workspace.spill, Buffer.from(JSON.stringify(this.earliest))));
  }

  async tryInMemory(part: Part): Promise<boolean> {
    const [records] = loadIfFits(this.buffers, [part[this.side]], TABLE_OVERHEAD) ?? [];
    if (records) this.search(records);
    return !!records;
  }

  /** All records share one key, so two prove a duplicate. */
  async handleOneKey(part: Part): Promise<void> {
    const [records] = this.buffers.tableBuffer.chunks(this.buffers.workspace, part[this.side], 1, 0, 2);
    this.search(records);
  }

  private search(records: Records): void {
    const { joiner, kernel, plan } = this.buffers;
    const index = this.buffers.tableBuffer.indexFor(indexBytes(records.count), records);
    joiner.build(this.side, records, index);
    const repeated = joiner.firstRepeated();
    if (!repeated) return;
    if (!plan.checksKeys) {
      const name = `the ${SIDE_NAMES[this.side]} input`;
      throw Object.assign(new DataError(name, undefined, "a key repeats, which --validate forbids"), {
        code: KEY_REPEATS,
      });
    }
    const [first, second] = repeated.map((record) =>
      Number(kernel.bytes.readBigUInt64BE(record + recordSizeAt(kernel, record) - ORIGIN_BYTES)),
    );
    this.earliest = earlier(this.earliest, { side: this.side, first, second });
  }
}

/** A single task that throws an error for the earliest duplicate that any thread found. */
export class DuplicateErrorStage implements Stage {
  private readonly buffers: JoinBuffers;

  constructor(buffers: JoinBuffers) {
    this.buffers = buffers;
  }

  async run(task: Task): Promise<void> {
    const repeats = task.segments(REPEATS).map(({ file, start, end }): Repeat => {
      const json = Buffer.alloc(end - start);
      this.buffers.workspace.readSpill(file, json, start);
      return JSON.parse(json.toString());
    });
    if (repeats.length === 0) return;
    const repeat = repeats.reduce(earlier);
    const [first, second] = [await this.rowAt(repeat.side, repeat.first), await this.rowAt(repeat.side, repeat.second)];
    const problem = `the key ${second.key} is also at ${first.file}:${first.line}, but --validate needs the ${SIDE_NAMES[repeat.side]} keys to be unique`;
    throw new DataError(second.file, second.line, `${problem}; remove one of the rows, or add a key column`);
  }

  /** The file and line of a row, and its key as it is written there. */
  private async rowAt(side: number, origin: number): Promise<{ file: string; line: number; key: string }> {
    const { files, keys } = this.buffers.plan.sides[side];
    const file = files.findLast((other) => other.origin <= origin) as SideFile;
    const offset = origin - file.origin;
    using reader = await openReader(file, this.buffers.workspace.readBuffers);
    reader.seek(offset, offset + 1);
    while ((await reader.next()) && reader.rows === 0);
    const row = reader.copyBatch();
    const key = keys.map((column) => quote(row.field(0, file.columnOrder?.[column] ?? column))).join(", ");
    return { file: file.ref.name, line: await reader.lineAt(offset), key };
  }
}

import type { Task, TaskInput, Workspace } from "../../engine/program.ts";
import type { RowReader } from "../../format/file-format.ts";
import { encodingOf, openReader } from "../../format/formats.ts";
import { LARGE_BATCH } from "../../format/read-buffers.ts";
import { encodeRow, type RowEncoding } from "../../format/row-encoding.ts";
import { rowCounter } from "../account.ts";
import { BAD_ROWS_OUTPUT } from "../plan/output-formats.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { SideFile } from "../plan/side.ts";
import type { Outputs } from "./outputs.ts";
import type { TypeCheck } from "./type-check.ts";

export interface RowsRead {
  side: number;
  good: number;
  bad: number;
  skipped: number;
}

type OnRows = (file: SideFile, reader: RowReader) => void | Promise<void>;

/** The columns of a side that its keys and the outputs are made of. */
export function usedColumns({ sides, rules }: JoinPlan, side: number): number[] {
  return [...new Set([sides[side].keys, ...rules.pieces[side]].flat())];
}

/** Reads a side's rows: passes the good ones on, sets the bad ones aside, and counts all. */
export class SideReader {
  /** How bad rows are written, if they are kept. */
  private readonly badRows?: RowEncoding;
  /** For each side, the columns that the join uses. */
  private readonly used: number[][];
  private typeCheck?: TypeCheck;
  private readonly plan: JoinPlan;
  private readonly workspace: Workspace;
  private readonly outputs: Outputs;

  constructor(plan: JoinPlan, workspace: Workspace, outputs: Outputs) {
    this.plan = plan;
    this.workspace = workspace;
    this.outputs = outputs;
    workspace.readBuffers.batchSize = LARGE_BATCH;
    if (BAD_ROWS_OUTPUT in plan.tables) this.badRows = encodingOf(plan.tables[BAD_ROWS_OUTPUT]);
    this.used = plan.sides.map((_, side) => usedColumns(plan, side));
  }

  /** Reads a map task's split, and the small files that follow it. */
  async readSplit(task: Task, isCounted: boolean, onRows: OnRows): Promise<void> {
    const { split, reader } = task.input as TaskInput;
    const first = split.file as SideFile;
    await this.read(first, reader, isCounted, onRows);
    for (const file of (first.followers ?? []) as SideFile[]) {
      await task.pause();
      await this.readWhole(file, isCounted, onRows);
    }
  }

  async readWhole(file: SideFile, isCounted: boolean, onRows: OnRows): Promise<RowsRead> {
    using reader = await openReader(file, this.workspace.readBuffers);
    return await this.read(file, reader, isCounted, onRows);
  }

  /**
   * Reads the range of `file` that the reader is open on, and calls `onRows` for each batch of good rows. Of the
   * passes over a range, exactly one is counted: with `isCounted`, or later with `count` if it met no bad row.
   */
  private async read(file: SideFile, reader: RowReader, isCounted: boolean, onRows: OnRows): Promise<RowsRead> {
    let [good, bad] = [0, 0];
    const hasTypes = this.plan.sides[file.input].declared !== undefined;
    reader.select?.(this.used[file.input].map((column) => file.columnOrder?.[column] ?? column));
    while (await reader.next(this.badRows !== undefined)) {
      if (reader.isBadRow) {
        bad++;
        if (isCounted) await this.setAside(file, reader);
      } else if (reader.rows > 0) {
        good += reader.rows;
        if (hasTypes) await this.checkTypes(file, reader);
        await onRows(file, reader);
      }
    }
    const read = { side: file.input, good, bad, skipped: reader.skippedLines };
    if (isCounted) this.count(read);
    return read;
  }

  count({ side, good, bad, skipped }: RowsRead): void {
    const { counters } = this.workspace.metrics;
    rowCounter(counters, side, "rows").increment(good + bad + skipped);
    rowCounter(counters, side, "skipped").increment(skipped);
    rowCounter(counters, side, "setAside").increment(bad);
  }

  private async checkTypes(file: SideFile, reader: RowReader): Promise<void> {
    this.typeCheck ??= new (await import("./type-check.ts")).TypeCheck(this.plan, this.workspace.kernel);
    await this.typeCheck.check(file, reader);
  }

  private async setAside({ ref }: SideFile, reader: RowReader): Promise<void> {
    const { line, reason, text } = await reader.describeBadRow();
    const fields = [ref.name, String(line), reason, text];
    this.outputs.buffer(BAD_ROWS_OUTPUT).appendRow(encodeRow(this.badRows as RowEncoding, fields));
    await this.outputs.flushFull();
  }
}

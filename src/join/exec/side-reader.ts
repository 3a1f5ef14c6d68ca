import type { Task, Workspace } from "../../engine/program.ts";
import { csvLine } from "../../format/csv/csv-line.ts";
import { describeRagged } from "../../format/text/faults.ts";
import { LineCounter } from "../../format/text/line-counter.ts";
import { LARGE_BATCH } from "../../format/text/text-reader.ts";
import { withSource } from "../../fs/source.ts";
import { rowCounter } from "../account.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { BAD_ROWS_OUTPUT } from "../plan/row-rules.ts";
import type { SideFile } from "../plan/side.ts";
import type { Outputs } from "./outputs.ts";

export interface RowsRead {
  side: number;
  good: number;
  bad: number;
  skipped: number;
}

type OnRows = (file: SideFile) => void | Promise<void>;

/** Reads a side's rows: passes the good ones on, sets the bad ones aside, and counts all. */
export class SideReader {
  private readonly keepsBadRows: boolean;
  private lines?: LineCounter;
  private readonly workspace: Workspace;
  private readonly outputs: Outputs;

  constructor(plan: JoinPlan, workspace: Workspace, outputs: Outputs) {
    this.workspace = workspace;
    this.outputs = outputs;
    workspace.reader.batchSize = LARGE_BATCH;
    this.keepsBadRows = BAD_ROWS_OUTPUT in plan.headers;
  }

  /** Reads a map task's split, and the small files that follow it. */
  async readSplit(task: Task, accounted: boolean, onRows: OnRows): Promise<void> {
    const first = task.split?.file as SideFile;
    await this.read(first, accounted, onRows);
    for (const file of (first.followers ?? []) as SideFile[]) {
      await task.pause();
      await this.readWhole(file, accounted, onRows);
    }
  }

  readWhole(file: SideFile, accounted: boolean, onRows: OnRows): Promise<RowsRead> {
    return withSource(file.ref, (source) => {
      this.workspace.reader.open(source, file.layout, file.layout.start, source.size);
      return this.read(file, accounted, onRows);
    });
  }

  /**
   * Reads the range of `file` that the reader is open on, and calls `onRows` for each batch of good rows. Of the
   * passes over a range, one is `accounted`; another may be made so afterwards if it met no bad row.
   */
  private async read(file: SideFile, accounted: boolean, onRows: OnRows): Promise<RowsRead> {
    const { reader } = this.workspace;
    const titles = reader.position === file.layout.start ? file.layout.skippedLines : 0;
    let [good, bad] = [0, 0];
    while (await reader.next(this.keepsBadRows)) {
      if (reader.raggedFields) {
        bad++;
        if (accounted) await this.setAside();
      } else if (reader.rows > 0) {
        good += reader.rows;
        await onRows(file);
      }
    }
    const read = { side: file.input, good, bad, skipped: titles + reader.blankLines };
    if (accounted) this.account(read);
    return read;
  }

  account({ side, good, bad, skipped }: RowsRead): void {
    const { counters } = this.workspace.metrics;
    rowCounter(counters, side, "rows").increment(good + bad + skipped);
    rowCounter(counters, side, "skipped").increment(skipped);
    rowCounter(counters, side, "setAside").increment(bad);
  }

  private async setAside(): Promise<void> {
    const { reader } = this.workspace;
    if (this.lines?.source !== reader.source) this.lines = new LineCounter(reader.source);
    const line = await this.lines.lineAt(reader.batchStart);
    const text = reader
      .batchBytes()
      .toString()
      .replace(/\r?\n$|\r$/, "");
    const fields = [reader.source.name, String(line), describeRagged(reader.raggedFields, reader.layout), text];
    this.outputs.sink(BAD_ROWS_OUTPUT).append(`${csvLine(fields, ",")}\n`);
    await this.outputs.emptyFull();
  }
}

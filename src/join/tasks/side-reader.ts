import { csvLine } from "../../format/csv-line.ts";
import { describeRagged } from "../../format/faults.ts";
import { LineCounter } from "../../format/line-counter.ts";
import { LARGE_BATCH } from "../../format/row-reader.ts";
import type { Workspace } from "../../job/program.ts";
import { rowCounter } from "../account.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { BAD_ROWS_OUTPUT } from "../plan/row-rules.ts";
import type { SideFile } from "../plan/side.ts";
import type { Outputs } from "./outputs.ts";
import { Packer } from "./packer.ts";
import type { RecordBuffer } from "./record-buffer.ts";

/** Reads a side's rows: packs the good ones, sets the bad ones aside, and counts all. */
export class SideReader {
  private readonly packer: Packer;
  private readonly keepsBadRows: boolean;
  private lines?: LineCounter;

  constructor(
    plan: JoinPlan,
    private readonly workspace: Workspace,
    private readonly outputs: Outputs,
  ) {
    workspace.reader.batchSize = LARGE_BATCH;
    this.packer = new Packer(plan, workspace.reader);
    this.keepsBadRows = BAD_ROWS_OUTPUT in plan.headers;
  }

  /**
   * Reads the range of `file` that the reader is open on. `afterBatch` may empty `records`. Of the passes over a
   * range, one is `accounted`.
   */
  async read(
    file: SideFile,
    records: RecordBuffer,
    accounted: boolean,
    afterBatch: () => void | Promise<void>,
  ): Promise<void> {
    const { reader, tally } = this.workspace;
    const titles = reader.position === file.layout.start ? file.layout.skippedLines : 0;
    let [rows, bad] = [0, 0];
    while (await reader.next(this.keepsBadRows)) {
      if (reader.raggedFields) {
        bad++;
        if (accounted) await this.setAside();
      } else if (reader.rows > 0) {
        rows += reader.rows;
        this.packer.pack(file, records);
        await afterBatch();
      }
    }
    if (!accounted) return;
    const skipped = titles + reader.blankLines;
    rowCounter(tally.counters, file.input, "rows").increment(rows + bad + skipped);
    rowCounter(tally.counters, file.input, "skipped").increment(skipped);
    rowCounter(tally.counters, file.input, "setAside").increment(bad);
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

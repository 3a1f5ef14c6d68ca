// Turns an output's rows into the bytes of its file: each thread makes blocks, and the caller adds the footer.
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { TopKSpec } from "../../engine/metrics/top-k.ts";
import type { Workspace } from "../../engine/program.ts";
import { compressBlock } from "../../format/compress.ts";
import { OUTPUT_FORMATS } from "../../format/formats.ts";
import type { BlockEncoder, EncodedBlock, RowBlock, TableSpec } from "../../format/table-output.ts";
import type { Retyper } from "./retyper.ts";

/** A block's place in its file: its task's place among the tasks of all stages, and its own in that task. */
type Summary = readonly [task: number, block: string, summary: unknown];
/** Block numbers are compared as text, so all have this many digits. */
const BLOCK_DIGITS = 12;

function summariesOf(output: string): TopKSpec<Summary> {
  return { name: `blocks of ${output}`, capacity: Number.MAX_SAFE_INTEGER };
}

/** One thread's blocks of one output. */
export class FileBlocks {
  private encode?: BlockEncoder;
  private retyper?: Retyper;
  /** The rows that the last block left, which have their types already. */
  private rest?: RowBlock;
  private count = 0;
  private readonly output: string;
  private readonly table: TableSpec;
  private readonly workspace: Workspace;
  private readonly room: number;

  /** `room` is as in `BlockEncoder`. */
  constructor(output: string, table: TableSpec, workspace: Workspace, room: number) {
    this.room = room;
    this.output = output;
    this.table = table;
    this.workspace = workspace;
  }

  /** The bytes of `header` and then of some rows. `taskRank` orders the tasks as their blocks lie in the file. */
  async bytesOf(header: string, block: RowBlock, taskRank: number): Promise<EncodedBlock> {
    const { bytes: rows, rest } = await this.encodeRows(block, taskRank);
    const bytes = header ? Buffer.concat([Buffer.from(header), rows]) : rows;
    return { bytes: this.table.codec ? await compressBlock(this.table.codec, bytes) : bytes, rest };
  }

  /** A binary format reads every spelling of a type itself, but knows nothing of `--null`. */
  private async retype(block: RowBlock): Promise<RowBlock> {
    const { table } = this;
    if (OUTPUT_FORMATS[table.format].isBinary && !table.nulls?.length) return block;
    if (!table.columns.some(({ isDeclared }) => isDeclared)) return block;
    this.retyper ??= new (await import("./retyper.ts")).Retyper(table, this.workspace.kernel);
    return this.retyper.retype(block);
  }

  private async encodeRows(block: RowBlock, taskRank: number): Promise<EncodedBlock> {
    const { kernel, metrics } = this.workspace;
    const { createEncoder } = OUTPUT_FORMATS[this.table.format];
    if (!createEncoder || block.end === block.start)
      return { bytes: kernel.view(block.start, block.end - block.start) };
    this.encode ??= await createEncoder(this.table, kernel);
    const { bytes, summary, rest } = this.encode(block === this.rest ? block : await this.retype(block), this.room);
    this.rest = rest;
    const number = String(this.count++).padStart(BLOCK_DIGITS, "0");
    if (summary !== undefined) metrics.topK(summariesOf(this.output)).add([taskRank, number, summary]);
    return { bytes, rest };
  }
}

/** What follows the last block of an output, if its format has anything there. */
export async function footerOf(
  output: string,
  table: TableSpec,
  metrics: TaskMetrics,
): Promise<Uint8Array | undefined> {
  const summaries = metrics.topK(summariesOf(output)).items.map(([, , summary]) => summary);
  return OUTPUT_FORMATS[table.format].footer?.(table, summaries);
}

// Checks the columns that have a `--type` as they are read, while a value's file and line are still known.
import { DataError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { RowReader } from "../../format/file-format.ts";
import type { Leaf } from "../../format/parquet/shape.ts";
import { describeValues, leafOf } from "../../format/parquet/write/named-type.ts";
import { TextConverter } from "../../format/parquet/write/text-converter.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import { KEY_BYTES } from "../../kernel/layout.ts";
import type { JoinPlan } from "../plan/plan.ts";
import type { SideFile } from "../plan/side.ts";

interface Check {
  name: string;
  column: number;
  leaf: Leaf;
}

export class TypeCheck {
  /** For each side. */
  private readonly checks: Check[][];
  private readonly nulls: Set<string>;
  private readonly kernel: Kernel;
  private readonly converter: TextConverter;
  private readonly texts: Region;

  constructor({ sides, nulls }: JoinPlan, kernel: Kernel) {
    this.checks = sides.map(({ declared = [], names, types = [] }) =>
      declared.map((column) => ({ name: names[column], column, leaf: leafOf(types[column]) })),
    );
    this.nulls = new Set(nulls);
    this.kernel = kernel;
    this.converter = new TextConverter(kernel);
    this.texts = new Region(kernel, 0);
  }

  /** Throws for the earliest value of the reader's batch that does not fit. */
  async check(file: SideFile, reader: RowReader): Promise<void> {
    let first: { row: number; problem: string } | undefined;
    for (const { name, column, leaf } of this.checks[file.input]) {
      const inFile = file.columnOrder?.[column] ?? column;
      const misfit = this.findMisfit(reader, inFile, leaf);
      if (misfit === undefined) continue;
      const batch = reader.copyBatch();
      let row = 0;
      while (row < batch.rows - 1 && batch.field(row, inFile) !== misfit) row++;
      if (first && first.row <= row) continue;
      first = { row, problem: `${quote(misfit)} in the column ${quote(name)} is not ${describeValues(leaf)}` };
    }
    if (!first) return;
    const line = await reader.lineAt(reader.copyBatch().offsetOf(first.row));
    const remedy = "choose another --type, or give the text to --null if it stands for no value";
    throw new DataError(file.ref.name, line, `${first.problem}; ${remedy}`);
  }

  private findMisfit({ index, rows, layout, batchBytes }: RowReader, column: number, leaf: Leaf): string | undefined {
    const { texts } = this;
    texts.ensure(batchBytes + rows * KEY_BYTES);
    const end = this.kernel.loops.gatherColumn(index, rows, layout.columns, column, texts.address);
    const values = this.converter.convert(leaf, { start: texts.address, end, count: rows }, this.nulls);
    return "misfit" in values ? values.misfit : undefined;
  }
}

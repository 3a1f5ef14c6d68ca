// Says what each of a join's outputs holds, and in which format.
import { type ColumnType, commonType } from "../../format/column-type.ts";
import { parseOutputDelimiter } from "../../format/csv/csv-options.ts";
import type { Column, TableSpec } from "../../format/table-output.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { TAGGED } from "../../kernel/layout.ts";
import type { Pair } from "../options.ts";
import { columnsOf, type OutputColumn } from "./output-columns.ts";
import { BAD_ROWS_OUTPUT, UNMATCHED_OUTPUTS } from "./output-formats.ts";
import type { Request } from "./request.ts";
import type { Side } from "./side.ts";

const TSV_NAME = /\.tsv(\.\w+)?$/i;
const BAD_ROWS_COLUMNS = ["file", "line", "reason", "row"].map((name): Column => ({ name, type: "string" }));

/** `columns` are those of the main output. */
export function outputTables(
  { options, kind, outputFormats }: Request,
  sides: Pair<Side>,
  columns: OutputColumn[],
  shared: Pick<TableSpec, "nulls" | "blockBytes" | "footerBytes">,
): Record<string, TableSpec> {
  const [left, right] = sides;
  const { outputDelimiter, crlf, bom } = options;
  const chosen =
    outputDelimiter === undefined ? undefined : parseOutputDelimiter(outputDelimiter, "--output-delimiter");
  const ofLeft = left.delimiter === TAGGED ? undefined : left.delimiter;
  const isLeftTsv = TSV_NAME.test(left.files[0]?.ref.name ?? "");
  const usualFormat = left.format === "jsonl" ? "jsonl" : "csv";

  function typeOf({ side, column }: OutputColumn, hasRightOnlyRows: boolean): ColumnType {
    // A row from the right alone carries its key in the left key columns.
    const part = hasRightOnlyRows && side === LEFT ? left.keys.indexOf(column) : -1;
    const own = side === undefined ? "string" : sides[side].types?.[column];
    return commonType(part < 0 ? [own] : [own, right.types?.[right.keys[part]]]);
  }

  const isDeclared = ({ side, column }: OutputColumn): boolean =>
    side !== undefined && !!sides[side].declared?.includes(column);

  function table(output: string): TableSpec {
    const { format: named, codec } = outputFormats[output];
    const format = named ?? usualFormat;
    if (output === BAD_ROWS_OUTPUT) return { format, codec, columns: BAD_ROWS_COLUMNS, hasHeader: true };
    const isMain = output === MAIN_OUTPUT;
    const side = output === UNMATCHED_OUTPUTS[LEFT] ? LEFT : RIGHT;
    const own = isMain ? columns : columnsOf(sides[side], side);
    const hasRightOnlyRows = isMain && (kind === "right" || kind === "full");
    return {
      format,
      codec,
      columns: own.map((column) => ({
        name: column.name,
        type: typeOf(column, hasRightOnlyRows),
        ...(isDeclared(column) && { isDeclared: true }),
      })),
      hasHeader: own.some((column) => column.side !== undefined && sides[column.side].hasHeader),
      // From a .tsv file to a .csv file, the names ask for a change of delimiter.
      delimiter: chosen ?? (format === "csv" && !(named && isLeftTsv) ? ofLeft : undefined),
      crlf,
      bom,
      ...shared,
    };
  }
  return Object.fromEntries(Object.keys(outputFormats).map((output) => [output, table(output)]));
}

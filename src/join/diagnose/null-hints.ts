// Hints for null markers: words such as NULL that stand for a missing value in a key.

import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import type { RowReader } from "../../format/file-format.ts";
import { KEY_IGNORE_CASE, KEY_MATCH_EMPTY } from "../../kernel/join-layout.ts";
import { trimSpaces } from "../../kernel/unicode.ts";
import { SIDE_NAMES } from "../options.ts";
import { sampleSide } from "../plan/sampling.ts";
import type { SideFile } from "../plan/side.ts";
import type { Hint } from "./findings.ts";
import { gainHint } from "./match-hints.ts";
import { describeOptions, describeRows } from "./messages.ts";
import type { Trials } from "./trials.ts";
import type { UnmatchedSample } from "./unmatched-sample.ts";

const MARKER = /^(null|na|n\/a|#n\/a|nan|none|nil|\\n|<na>|\(null\)|undefined|-|\?)$/i;
const WORD = /^[a-z]+$/i;
const SAMPLE_BYTES = 64 * KB;

/** Whether a marker may be a real code. For example, NA among other two-letter codes is Namibia. */
function isCode(marker: string, column: string[]): boolean {
  const others = column.filter((value) => !MARKER.test(value));
  const alike = others.filter((value) => value.length === marker.length && WORD.test(value));
  return WORD.test(marker) && alike.length > others.length / 2;
}

/** The markers in the `columns` of some keys, except those that may be real codes. */
function markersIn(columns: string[][]): string[] {
  return columns.flatMap((column) =>
    [...new Set(column)].filter((value) => MARKER.test(value) && !isCode(value, column)),
  );
}

function columnsOf({ keys }: UnmatchedSample): string[][] {
  return (keys[0] ?? []).map((_, part) => keys.map((key) => key[part]));
}

/** A sample of a side's key columns, as they are written. */
async function writtenColumns({ plan, table }: Trials, side: number): Promise<string[][]> {
  const { keys } = plan.sides[side];
  const columns = keys.map((): string[] => []);
  const take = ({ columnOrder }: SideFile, reader: RowReader): void => {
    const batch = reader.copyBatch();
    keys.forEach((column, part) => {
      for (let row = 0; row < batch.rows; row++)
        columns[part].push(trimSpaces(batch.field(row, columnOrder?.[column] ?? column)));
    });
  };
  await sampleSide(table.readBuffers, plan.sides[side], SAMPLE_BYTES, take, keys);
  return columns;
}

/** The markers in a side's unmatched keys, in their original case, since `--null` applies before case folding. */
async function markersAsWritten(trials: Trials, misses: UnmatchedSample): Promise<string[]> {
  const columns = columnsOf(misses);
  const suspects = markersIn(columns);
  if (suspects.length === 0) return [];
  const written = await writtenColumns(trials, misses.side);
  const folds = trials.plan.keyRules & KEY_IGNORE_CASE;
  const found = markersIn(folds ? written : written.map((values, part) => values.concat(columns[part])));
  return [...new Set(found)].filter((marker) => suspects.includes(folds ? marker.toLowerCase() : marker));
}

export async function markerHints(trials: Trials): Promise<Hint[]> {
  const { plan, misses, otherMisses, counts, setting } = trials;
  const own = await markersAsWritten(trials, misses);
  if (own.length === 0) return [];
  const both = [...new Set([...own, ...(await markersAsWritten(trials, otherMisses))])];
  const asSampled = plan.keyRules & KEY_IGNORE_CASE ? own.map((marker) => marker.toLowerCase()) : own;
  const nulls = [...plan.nulls, ...both];
  const keyRules = plan.keyRules | KEY_MATCH_EMPTY;
  const gain = await trials.gain({ keyRules, nulls: [...nulls, ...asSampled] });
  if (gain.sampled > 0) {
    const advice = `with ${describeOptions({ null: both, matchEmpty: true }, setting.isLibrary)}`;
    const remedy = { cause: "null" as const, options: { null: nulls, matchEmpty: true }, advice };
    return gainHint(trials, remedy, { keyRules, nulls }, gain, counts.emptyKey);
  }

  const options = { null: [...plan.nulls, ...own] };
  const sampled = misses.rowsWhere((key) => key.some((part) => asSampled.includes(part)));
  // A row with a marker stops being unmatched once the marker is empty, and empty keys match nothing.
  const asEmpty = { nulls: options.null, keyRules: plan.keyRules & ~KEY_MATCH_EMPTY };
  const countAll = async (): Promise<number | undefined> =>
    asEmpty.keyRules === plan.keyRules ? -(await trials.changeIn("unmatched", asEmpty)) : undefined;
  const marked = await trials.figureFor({ sampled, isComplete: true }, 0, countAll);
  const side = SIDE_NAMES[misses.side];
  const fact = `${own.map(quote).join(" or ")} is in the key of ${describeRows(marked, `unmatched ${side} row`)}`;
  const message = `${fact}; if it means no value, ${describeOptions({ null: own }, setting.isLibrary)} counts such keys as empty`;
  return [{ cause: "null", side, ...marked, options, message }];
}

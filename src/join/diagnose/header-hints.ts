// Hints for a header that was read as a row, or a row that was read as a header.
import { KB } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { looseName } from "../../format/columns.ts";
import { SIDE_NAMES } from "../options.ts";
import type { Request } from "../plan/request.ts";
import { readSample } from "../plan/sampling.ts";
import type { Hint } from "./findings.ts";
import { describeKey, describeRows } from "./messages.ts";
import type { Trials } from "./trials.ts";

const TOP_BYTES = 2 * KB;
const NUMBER = /^\s*[-+]?[\d.]+\s*$/;

/** Whether some column has a word in its first row and only numbers below it. */
function looksLikeHeader([first, ...rest]: string[][]): boolean {
  const isNumeric = (column: number): boolean => rest.length > 1 && rest.every((row) => NUMBER.test(row[column]));
  return first.some((cell, column) => /\p{L}/u.test(cell) && isNumeric(column));
}

async function headerAsRow(trials: Trials): Promise<Hint[]> {
  const { plan, table, misses } = trials;
  const [own, other] = [plan.sides[misses.side], plan.sides[1 - misses.side]];
  const [file] = own.files;
  const top: string[][] = [];
  await readSample(table.readBuffers, file, file.layout.start, TOP_BYTES, (reader) => {
    const batch = reader.copyBatch();
    for (let row = 0; row < batch.rows; row++) top.push(batch.fields(row));
  });
  if (top.length === 0) return [];
  const key = own.keys.map((column) => top[0][column]);
  const isOthersName = key.every((part, at) => looseName(part) === looseName(other.names[other.keys[at]]));
  if (!(isOthersName || looksLikeHeader(top)) || (await trials.search([key], plan))[0] > 0) return [];
  const side = SIDE_NAMES[misses.side];
  const message = `the first ${side} row, with the key ${describeKey(key)}, looks like a header; if it is, use --${side}-header`;
  const options = { [`${side}Header`]: true, [`${side}NoHeader`]: false };
  return [{ cause: "header", side, rows: 1, isEstimate: false, options, message }];
}

/** A hint if the other side's header, read as a row, would match some of this side's unmatched rows. */
async function rowAsHeader(trials: Trials): Promise<Hint[]> {
  const { plan, table, misses } = trials;
  const { names, keys } = plan.sides[1 - misses.side];
  const key = keys.map((column) => names[column]);
  await table.buildFromKeys(misses.keys, plan);
  await table.probeWithKeys([key]);
  const hits = table.hits();
  const sampled = misses.rowsWhere((_, at) => hits[at] > 0);
  if (sampled === 0) return [];
  const gain = await trials.figureFor({ sampled, isComplete: true }, 0, async () => {
    await table.buildFromKeys([key], plan);
    const { part } = await table.probeWithSide(misses.side, Number.POSITIVE_INFINITY);
    return part === 1 ? table.hits()[0] : undefined;
  });
  const [side, other] = [SIDE_NAMES[misses.side], SIDE_NAMES[1 - misses.side]];
  const fact = `the ${other} header, ${quote(names.join(","))}, looks like a row`;
  const message = `${describeRows(gain, `more ${side} row`)} would match with --${other}-no-header: ${fact}`;
  const options = { [`${other}NoHeader`]: true, [`${other}Header`]: false };
  return [{ cause: "header", side, ...gain, options, message }];
}

export async function headerHints(trials: Trials, request: Request): Promise<Hint[]> {
  const { plan, misses } = trials;
  const own = plan.sides[misses.side].hasHeader ? [] : await headerAsRow(trials);
  // If key columns were found by name, the header is certainly a header.
  const isUnproven =
    plan.sides[1 - misses.side].hasHeader && request.sides[1 - misses.side].keys.every((key) => NUMBER.test(key));
  return own.length === 0 && isUnproven ? rowAsHeader(trials) : own;
}

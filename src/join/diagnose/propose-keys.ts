// Guesses the key columns of a join that names none, from shared names and overlapping values.

import { KB } from "../../errors/sizes.ts";
import { looseName } from "../../format/columns.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import { trimSpaces } from "../../kernel/unicode.ts";
import { type JoinOptions, type Pair, SIDE_NAMES } from "../options.ts";
import type { Request } from "../plan/request.ts";
import { sampleSide } from "../plan/sampling.ts";
import type { Side } from "../plan/side.ts";
import { columnName } from "./messages.ts";

const SAMPLE_BYTES = 256 * KB;
const MAX_SAMPLED_COLUMNS = 64;
const MAX_PARTS = 3;
const MAX_CANDIDATES = 12;
/** Columns with different names need this much overlap, since unrelated columns often share small numbers. */
const MIN_OVERLAP = 0.3;
/** A shared name counts as much as this overlap. */
const NAME_WEIGHT = 0.5;
/** One more key column must raise the score by this factor. */
const MIN_IMPROVEMENT = 1.1;

/** A sample of a side, by column. */
interface Table {
  columns: string[][];
  loose: string[][];
}

/** A left and a right column. */
type Part = Pair<number>;

async function sampleOf(buffers: ReadBuffers, side: Side): Promise<Table> {
  const columns = side.names.slice(0, MAX_SAMPLED_COLUMNS).map((): string[] => []);
  // Latin-1 accepts any bytes, so ASCII codes are found even if the file's encoding was given wrongly.
  const files = side.files.map((file) => ({ ...file, layout: { ...file.layout, encoding: "latin1" as const } }));
  await sampleSide(buffers, { ...side, files }, SAMPLE_BYTES, ({ columnOrder }, reader) => {
    const batch = reader.copyBatch();
    columns.forEach((values, column) => {
      for (let row = 0; row < batch.rows; row++)
        values.push(trimSpaces(batch.field(row, columnOrder?.[column] ?? column)));
    });
  });
  return { columns, loose: columns.map((values) => values.map((value) => value.toLowerCase())) };
}

function distinctKeys(columns: string[][]): Set<string> {
  const keys = columns[0].map((_, row) => columns.map((values) => values[row]));
  return new Set(keys.filter((key) => !key.includes("")).map((key) => key.join("\0")));
}

/** The share of the smaller set that is in the other. */
function overlapOf(a: Set<string>, b: Set<string>): number {
  const [few, many] = a.size < b.size ? [a, b] : [b, a];
  let shared = 0;
  for (const key of few) if (many.has(key)) shared++;
  return shared / Math.max(1, few.size);
}

class KeySearch {
  private readonly values: Set<string>[][];
  private readonly sides: Pair<Side>;
  private readonly tables: Table[];

  constructor(sides: Pair<Side>, tables: Table[]) {
    this.sides = sides;
    this.tables = tables;
    this.values = tables.map(({ loose }) => loose.map((values) => distinctKeys([values])));
  }

  /** A greedy search: starts from each candidate pair of columns, and adds pairs that improve the score. */
  best(): Part[] | undefined {
    const candidates = this.candidates();
    let best: { key: Part[]; score: number } | undefined;
    for (const start of candidates) {
      let [key, score] = [[start], this.score([start])];
      for (const part of candidates) {
        if (key.length === MAX_PARTS || key.some(([left, right]) => left === part[LEFT] || right === part[RIGHT]))
          continue;
        const longer = this.score([...key, part]);
        if (longer > score * MIN_IMPROVEMENT) [key, score] = [[...key, part], longer];
      }
      if (!best || score > best.score) best = { key, score };
    }
    return best?.key.sort((a, b) => a[LEFT] - b[LEFT]);
  }

  needsIgnoreCase(key: Part[]): boolean {
    const overlap = (form: keyof Table): number => overlapOf(...this.keysOf(key, form));
    return overlap("loose") > MIN_IMPROVEMENT * overlap("columns");
  }

  /** Whether what was taken for a side's header holds values of the other side's key columns. */
  headerIsRow(key: Part[], side: number): boolean {
    const isValue = (part: Part): boolean =>
      this.values[1 - side][part[1 - side]].has(looseName(this.sides[side].names[part[side]]));
    return this.sides[side].hasHeader && key.some(isValue);
  }

  private sharesName([left, right]: Part): boolean {
    const name = looseName(this.sides[LEFT].names[left]);
    return (
      this.sides.every((side) => side.hasHeader) && name !== "" && name === looseName(this.sides[RIGHT].names[right])
    );
  }

  private candidates(): Part[] {
    const [lefts, rights] = this.values;
    const all = lefts.flatMap((a, left) =>
      rights.map((b, right) => {
        const part: Part = [left, right];
        const overlap = overlapOf(a, b);
        const isNamed = this.sharesName(part);
        return { part, weight: isNamed ? overlap + NAME_WEIGHT : overlap >= MIN_OVERLAP ? overlap : 0 };
      }),
    );
    const likely = all.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
    return likely.slice(0, MAX_CANDIDATES).map(({ part }) => part);
  }

  private keysOf(key: Part[], form: keyof Table): Pair<Set<string>> {
    const keys = this.tables.map((table, side) => distinctKeys(key.map((part) => table[form][part[side]])));
    return keys as Pair<Set<string>>;
  }

  /** A key scores high if its values occur on both sides and are nearly unique on at least one. */
  private score(key: Part[]): number {
    const keys = this.keysOf(key, "loose");
    const uniqueness = Math.max(...keys.map(({ size }, side) => size / Math.max(1, this.tables[side].loose[0].length)));
    const overlap = overlapOf(...keys);
    const named = key.filter((part) => this.sharesName(part)).length / key.length;
    // Samples of two large files may share no key, so a name alone still counts for a little.
    return (overlap * (1 + NAME_WEIGHT * named) + (NAME_WEIGHT * named) / 10) * uniqueness;
  }
}

/** The options that name the likeliest key, unless the sides have nothing in common. */
export async function proposeKeys(
  buffers: ReadBuffers,
  request: Request,
  sides: Pair<Side>,
): Promise<JoinOptions | undefined> {
  const search = new KeySearch(sides, [await sampleOf(buffers, sides[LEFT]), await sampleOf(buffers, sides[RIGHT])]);
  const key = search.best();
  if (!key) return undefined;
  const headers: JoinOptions = {};
  const [leftOn, rightOn] = SIDE_NAMES.map((name, side) => {
    const isDeclared = request.sides[side].header !== undefined;
    const hasHeader = sides[side].hasHeader && (isDeclared || !search.headerIsRow(key, side));
    const columns = key.map((part) => columnName({ ...sides[side], hasHeader }, part[side]));
    if (!isDeclared && columns.every((column) => /^\d+$/.test(column)))
      headers[`${name}${hasHeader ? "Header" : "NoHeader"}`] = true;
    return columns;
  });
  const isSame = leftOn.every((name, part) => name === rightOn[part]);
  const ignoresCase = !request.options.ignoreCase && search.needsIgnoreCase(key);
  return { ...(isSame ? { on: leftOn } : { leftOn, rightOn }), ...headers, ...(ignoresCase && { ignoreCase: true }) };
}

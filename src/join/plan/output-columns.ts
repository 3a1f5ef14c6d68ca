import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { ColumnFinder } from "../../format/columns.ts";
import { LEFT, RIGHT } from "../../kernel/join-layout.ts";
import type { Pair } from "../options.ts";
import type { Request } from "./request.ts";
import type { Side } from "./side.ts";

/** Each duplicate of a name gets one more suffix, so without a limit the header's size could grow quadratically. */
const MAX_SUFFIXES = 100;

/** A column of one side, or the indicator if it has no side. */
export interface OutputColumn {
  name: string;
  side?: number;
  column: number;
}

function allColumnsOf({ names }: Side, side: number): OutputColumn[] {
  return names.map((name, column) => ({ name, side, column }));
}

function isNested({ names, nestedColumns = 0 }: Side, column: number): boolean {
  return column >= names.length - nestedColumns;
}

/** The columns that a side's rows have of their own. */
export function columnsOf(own: Side, side: number): OutputColumn[] {
  return allColumnsOf(own, side).filter(({ column }) => !isNested(own, column));
}

function nestedColumnsOf(own: Side, side: number): OutputColumn[] {
  return allColumnsOf(own, side).filter(({ column }) => isNested(own, column));
}

/** A row from the right alone carries its key in the left key columns, so it may need one that is nested. */
function nestedKeysNeeded({ kind }: Request, [left, right]: Pair<Side>): OutputColumn[] {
  if (kind !== "right" && kind !== "full") return [];
  const holdsRightKey = (column: number): boolean =>
    left.keys.some((key, part) => key === column && !isNested(right, right.keys[part]));
  return nestedColumnsOf(left, LEFT).filter(({ column }) => holdsRightKey(column));
}

function freeName(name: string, taken: Set<string>, suffix: string): string {
  if (name.trim() === "") return name;
  let free = name;
  for (let suffixes = 0; taken.has(free); suffixes++) {
    if (!suffix) throw new UsageError(`two columns would be named ${quote(name)}; give a --suffix that is not empty`);
    if (suffixes === MAX_SUFFIXES)
      throw new UsageError(
        `over ${MAX_SUFFIXES} columns are named ${quote(name)}; rename them, or use --right-no-header`,
      );
    free += suffix;
  }
  taken.add(free);
  return free;
}

/** The columns of the join's main output. */
export function outputColumns(request: Request, sides: Pair<Side>): OutputColumn[] {
  const { kind, select, options } = request;
  const { suffix = "_right", indicator } = options;
  const fromLeft = columnsOf(sides[LEFT], LEFT).concat(nestedKeysNeeded(request, sides));
  const taken = new Set(fromLeft.map(({ name }) => name));
  const hasRight = kind !== "semi" && kind !== "anti";
  const fromRight = hasRight ? columnsOf(sides[RIGHT], RIGHT) : [];
  const columns = fromLeft.concat(
    fromRight
      .filter(({ column }) => !sides[RIGHT].keys.includes(column))
      .map((column) => ({ ...column, name: freeName(column.name, taken, suffix) })),
  );
  if (indicator !== undefined) {
    if (!indicator || taken.has(indicator))
      throw new UsageError(`--indicator needs a name that no column has, not ${quote(indicator)}`);
    columns.push({ name: indicator, column: 0 });
  }
  if (!select) return columns;

  const nested = (hasRight ? [LEFT, RIGHT] : [LEFT]).flatMap((side) => nestedColumnsOf(sides[side], side));
  const offered = columns.concat(nested.filter(({ name }) => taken.size < taken.add(name).size));
  const finder = new ColumnFinder(
    "--select: the output",
    offered.map(({ name }) => name),
  );
  const selected = select.map((name) => offered[finder.findByNameOrPosition(name)]);
  return selected.concat(columns.filter((column) => column.side === undefined && !selected.includes(column)));
}

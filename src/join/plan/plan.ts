import { MB } from "../../errors/sizes.ts";
import { encodingOf, OUTPUT_FORMATS } from "../../format/formats.ts";
import { WINDOW_BYTES } from "../../format/read-buffers.ts";
import type { TableSpec } from "../../format/table-output.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import * as J from "../../kernel/join-layout.ts";
import { trimSpaces } from "../../kernel/unicode.ts";
import type { Kind, Order, Pair, Sizes, Strategy } from "../options.ts";
import type { JoinBudget } from "./budget.ts";
import { outputColumns } from "./output-columns.ts";
import { BAD_ROWS_OUTPUT } from "./output-formats.ts";
import { outputTables } from "./output-tables.ts";
import type { Request } from "./request.ts";
import { noOutputRules, ORIGIN, type RowRules, RuleBuilder } from "./row-rules.ts";
import { expectedTotal, type Side } from "./side.ts";

/** A side below this is broadcast if it fits. */
const SMALL_SIDE = 32 * MB;
/** A side up to MEDIUM_SIDE is broadcast too, if the other side is at least MUCH_LARGER times its size. */
const MEDIUM_SIDE = 256 * MB;
const MUCH_LARGER = 16;
/** A table is about this many times its file's size. If it overflows, the join falls back to the hash strategy. */
const TABLE_PER_FILE_BYTE = 1.25;

/** An output is enormous only if it is more than this many times the size of the inputs. */
export const ENORMOUS_FACTOR = 100;

/** How the join is executed. */
export interface Route {
  strategy: Strategy;
  /** The side that a broadcast holds in memory. */
  build: number;
  /** The order of the output, if it has one. */
  order?: Order;
}

/** Everything that a join's tasks need to know. It is sent to threads and containers, so it holds only plain data. */
export interface JoinPlan extends Route {
  kind: Kind;
  sides: Pair<Side>;
  keyRules: number;
  nulls: string[];
  rules: RowRules;
  /** The names of the main output's columns. */
  columns: string[];
  /** What each output holds and what it starts with, by the output's name. */
  tables: Record<string, TableSpec>;
  headers: Record<string, string>;
  /** The strategy does not give the order, so finished rows are sorted in one more stage. */
  sortsOutput: boolean;
  /** The plan only looks for duplicate keys, on the sides that have files in it, and joins nothing. */
  checksKeys: boolean;
  /** The sides that are checked for duplicate keys in a stage of their own, before any partition is joined. */
  uniqueSides: number[];
  /** Writes nothing, and counts the rows and bytes that it would have written. */
  onlyCounts: boolean;
  /** The plan only finds each side's most frequent keys, and joins nothing. */
  countsKeys?: boolean;
  /** The sides whose unmatched keys are logged, and counted exactly in a last stage. */
  loggedSides?: number[];
  /** If the output may take more bytes than this, the join stops before it writes a row. */
  enormousBytes?: number;
  sizes: Sizes;
  partitions: number;
  /** Keys that cut the rows into ranges of about equal size, as Latin-1. Found by sampling, when rows are sorted. */
  splitters: string[];
}

export function isStreamed({ sides }: JoinPlan): boolean {
  return sides.some((side) => side.expectedBytes);
}

function chooseRoute({ options: { strategy, order } }: Request, [left, right]: Pair<Side>, sizes: Sizes): Route {
  const isSmall = (side: Side, other: Side): boolean =>
    !side.expectedBytes &&
    side.bytes * TABLE_PER_FILE_BYTE <= sizes.table &&
    (side.bytes < SMALL_SIDE || (side.bytes <= MEDIUM_SIDE && side.bytes * MUCH_LARGER <= expectedTotal([other])));
  const buildsLeft = !isSmall(right, left) && isSmall(left, right);
  const fitting = buildsLeft || isSmall(right, left) ? "broadcast" : "hash";
  const chosen = strategy ?? (order === "key" ? "sort" : fitting);
  const route = { strategy: chosen, build: chosen === "broadcast" && buildsLeft ? J.LEFT : J.RIGHT };
  return { ...route, order: order ?? naturalOrder(route) };
}

function naturalOrder({ strategy, build }: Route): Order | undefined {
  if (strategy === "sort") return "key";
  return strategy === "broadcast" && build === J.RIGHT ? "left" : undefined;
}

function keyRulesOf({ options }: Request): number {
  return (
    (options.exact ? J.KEY_EXACT : 0) |
    (options.ignoreCase ? J.KEY_IGNORE_CASE : 0) |
    (options.numeric ? J.KEY_NUMERIC : 0) |
    (options.matchEmpty ? J.KEY_MATCH_EMPTY : 0)
  );
}

/** The `--null` texts. The kernel compares them before it normalises a key, so each is listed in NFC and in NFD. */
function nullsOf({ options }: Request): string[] {
  const texts = [options.null ?? []].flat().map(String);
  if (options.exact) return texts;
  return [...new Set(texts.flatMap((text) => ["NFC", "NFD"].map((form) => trimSpaces(text).normalize(form))))];
}

/** `route` replaces the one that the sizes suggest. */
export function makePlan(request: Request, sides: Pair<Side>, budget: JoinBudget, route?: Route): JoinPlan {
  const { options, kind } = request;
  const inputBytes = expectedTotal(sides);
  const writesRowGroups = request.outputFormats[MAIN_OUTPUT].format === "parquet";
  const sizes = budget.sizesFor(inputBytes, writesRowGroups);
  route ??= chooseRoute(request, sides, sizes);
  const sortsOutput = route.order !== naturalOrder(route) && route.order !== undefined;
  // Keep a broadcast's splits small enough to be read at once and written in one turn.
  // A row group ends with its task, so for those a split is as large as still fits the output buffer when joined.
  if (route.strategy === "broadcast" && !sortsOutput)
    sizes.split = options.sizes?.split ?? (writesRowGroups ? sizes.output >> 1 : Math.min(WINDOW_BYTES, sizes.split));

  const nulls = nullsOf(request);
  const columns = outputColumns(request, sides);
  const tables = outputTables(request, sides, columns, {
    nulls,
    blockBytes: sizes.output,
    footerBytes: budget.footerBytes,
  });
  const forEachOutput = <Value>(describe: (table: TableSpec) => Value): Record<string, Value> =>
    Object.fromEntries(Object.entries(tables).map(([output, table]) => [output, describe(table)]));

  return {
    ...route,
    kind,
    sides,
    keyRules: keyRulesOf(request),
    nulls,
    rules: new RuleBuilder(sides, forEachOutput(encodingOf)).rules(
      kind,
      columns,
      sortsOutput ? route.order : undefined,
    ),
    columns: columns.map(({ name }) => name),
    tables,
    headers: forEachOutput((table) => OUTPUT_FORMATS[table.format].header(table)),
    sortsOutput,
    checksKeys: false,
    uniqueSides: [],
    onlyCounts: false,
    sizes,
    partitions: Math.max(1, Math.ceil(inputBytes / sizes.partition)),
    splitters: [],
  };
}

/** The dry run of a plan. Its rows need no order, and are measured as CSV. */
export function countingPlan(
  request: Request,
  sides: Pair<Side>,
  budget: JoinBudget,
  { strategy, build, uniqueSides }: JoinPlan,
): JoinPlan {
  const { outputFormats } = request;
  const format = outputFormats[MAIN_OUTPUT].format === "tsv" ? "tsv" : "csv";
  const asCsv = { ...request, outputFormats: { ...outputFormats, [MAIN_OUTPUT]: { format } } };
  return { ...makePlan(asCsv, sides, budget, { strategy, build }), uniqueSides, onlyCounts: true };
}

/**
 * `--validate` as a stage of the join itself, which spares reading the inputs twice. Undefined where the join would
 * write before that stage, or has no partitions.
 */
export function withKeyCheckStage(request: Request, plan: JoinPlan): JoinPlan | undefined {
  if (plan.strategy === "broadcast" || BAD_ROWS_OUTPUT in plan.headers) return undefined;
  return { ...plan, uniqueSides: [J.LEFT, J.RIGHT].filter((side) => request.sides[side].mustBeUnique) };
}

/** `--validate` as a separate run, which also finds the file and line of the first duplicate key. */
export function keyCheckPlan(request: Request, sides: Pair<Side>, budget: JoinBudget): JoinPlan {
  const checked = sides.map((side, at) =>
    request.sides[at].mustBeUnique ? side : { ...side, files: [], bytes: 0 },
  ) as Pair<Side>;
  const plan = makePlan(request, checked, budget, { strategy: "hash", build: J.RIGHT });
  return { ...plan, checksKeys: true, rules: noOutputRules([[ORIGIN], [ORIGIN]]) };
}

/** A run that matches keys as `plan` does, but packs nothing else and writes nothing. */
export function keysOnlyPlan(plan: JoinPlan): JoinPlan {
  const strategy = plan.strategy === "sort" ? "hash" : plan.strategy;
  return { ...plan, strategy, rules: noOutputRules([[], []]), sortsOutput: false, uniqueSides: [], onlyCounts: true };
}

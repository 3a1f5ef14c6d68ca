// Checks a join's options, before any file is read.
import { UsageError } from "../../errors/errors.ts";
import { parseCount } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { parseDelimiter } from "../../format/csv/csv-layout.ts";
import { parseCsvLine } from "../../format/csv/option-list.ts";
import type { RowReader } from "../../format/text/text-reader.ts";
import { type Columns, type JoinOptions, KINDS, type Kind, ORDERS, STRATEGIES, VALIDATIONS } from "../options.ts";

export const SIDE_NAMES = ["left", "right"] as const;
export type SideName = (typeof SIDE_NAMES)[number];
export type Pair<T> = [left: T, right: T];

export interface SideRequest {
  name: SideName;
  /** Names or positions, as given. */
  keys: string[];
  header?: boolean;
  delimiter?: string;
  encoding: string;
  skip?: number;
  mustBeUnique: boolean;
}

export interface Request {
  options: JoinOptions;
  kind: Kind;
  sides: Pair<SideRequest>;
  select?: string[];
  maxRows?: number;
}

export const NAME_THE_KEYS = "name the key columns with --on, or with both --left-on and --right-on";

const READ_OPTIONS = ["Delimiter", "Encoding", "Header", "NoHeader", "Skip", "On"];
const OPTION_NAMES = new Set<string>([
  ...KINDS,
  ...SIDE_NAMES.flatMap((side) => READ_OPTIONS.map((name) => side + name)),
  ...`on delimiter encoding header noHeader skip exact ignoreCase numeric matchEmpty null validate unmatchedLeft
    unmatchedRight failOnUnmatched output overwrite outputDelimiter crlf bom suffix select indicator order stats
    noQuotes padRows badRows strategy sizes memory threads tempDir maxRecord signal onProgress onNote
    report dryRun maxRows runner cluster namenode resourcemanager user queue nodeRuntime mapSize hadoop`.split(/\s+/),
]);

async function listOf(reader: RowReader, columns: Columns | undefined, option: string): Promise<string[] | undefined> {
  if (columns === undefined) return undefined;
  const list = typeof columns === "object" ? columns.map(String) : await parseCsvLine(reader, String(columns));
  if (list?.length && list.every((name) => name !== "")) return list;
  throw new UsageError(`${option} takes column names or positions with commas between, not ${quote(String(columns))}`);
}

function assertChoice(value: string | undefined, option: string, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new UsageError(`${option} takes one of ${choices.join(", ")}, not ${quote(String(value))}`);
}

function declaredHeader(
  header: boolean | undefined,
  noHeader: boolean | undefined,
  prefix: string,
): boolean | undefined {
  if (header && noHeader) throw new UsageError(`--${prefix}header and --${prefix}no-header contradict each other`);
  return noHeader ? false : header;
}

async function sideRequest(reader: RowReader, name: SideName, options: JoinOptions, kind: Kind): Promise<SideRequest> {
  const keys =
    (await listOf(reader, options[`${name}On`], `--${name}-on`)) ?? (await listOf(reader, options.on, "--on"));
  if (kind === "cross" && keys)
    throw new UsageError("--cross pairs every row with every row, so it takes no key columns");
  if (kind !== "cross" && !keys && (options.leftOn ?? options.rightOn) !== undefined)
    throw new UsageError(NAME_THE_KEYS);
  const delimiter = options[`${name}Delimiter`] ?? options.delimiter;
  if (delimiter !== undefined) parseDelimiter(delimiter, "-d");
  const skip = options[`${name}Skip`] ?? options.skip;
  return {
    name,
    keys: keys ?? [],
    header:
      declaredHeader(options[`${name}Header`], options[`${name}NoHeader`], `${name}-`) ??
      declaredHeader(options.header, options.noHeader, ""),
    delimiter,
    encoding: options[`${name}Encoding`] ?? options.encoding ?? "utf8",
    skip: skip === undefined ? undefined : parseCount(skip, "--skip", 0),
    mustBeUnique: options.validate?.split(":")[SIDE_NAMES.indexOf(name)] === "1",
  };
}

export async function parseRequest(reader: RowReader, options: JoinOptions): Promise<Request> {
  // A misspelt option would otherwise give another join than the one that was meant.
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.has(name));
  if (unknown) throw new UsageError(`join() has no option ${quote(unknown)}`);
  const kinds = KINDS.filter((kind) => options[kind]);
  if (kinds.length > 1) throw new UsageError(`choose one kind of join, not --${kinds.join(" and --")}`);
  const [kind = "inner"] = kinds;
  assertChoice(options.strategy, "--strategy", STRATEGIES);
  assertChoice(options.order, "--order", ORDERS);
  assertChoice(options.validate, "--validate", VALIDATIONS);
  if (options.on !== undefined && (options.leftOn ?? options.rightOn) !== undefined) {
    throw new UsageError("give either --on, or --left-on with --right-on");
  }
  if (kind === "cross" && options.validate) throw new UsageError("--cross has no keys for --validate to check");

  const sides: Pair<SideRequest> = [
    await sideRequest(reader, "left", options, kind),
    await sideRequest(reader, "right", options, kind),
  ];
  const [left, right] = sides.map(({ keys }) => keys.length);
  if (left !== right)
    throw new UsageError(`--left-on and --right-on must name as many columns, not ${left} and ${right}`);
  const maxRows = options.maxRows === undefined ? undefined : parseCount(options.maxRows, "--max-rows", 0);
  return { options, kind, sides, maxRows, select: await listOf(reader, options.select, "--select") };
}

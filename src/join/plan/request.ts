// Checks a join's options, before any file is read.

import { flagOf } from "../../engine/options.ts";
import { wrongArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
import { parseCount } from "../../errors/sizes.ts";
import { quote } from "../../errors/wording.ts";
import { parseCsvLine } from "../../format/csv/csv-in-memory.ts";
import { checkComment, parseDelimiter } from "../../format/csv/csv-options.ts";
import type { ReadOptions } from "../../format/file-format.ts";
import type { ReadBuffers } from "../../format/read-buffers.ts";
import {
  type Columns,
  JOIN_OPTIONS,
  type JoinOptions,
  KINDS,
  type Kind,
  LIBRARY_ONLY_OPTIONS,
  type Pair,
  SIDE_NAMES,
  type SideName,
} from "../options.ts";
import { type OutputFormats, outputFormatsOf } from "./output-formats.ts";

export interface SideRequest extends Omit<ReadOptions, "encoding" | "remedies"> {
  name: SideName;
  /** Names or positions, as given. */
  keys: string[];
  /** A key of `INPUT_FORMATS`, if the user named one. */
  format?: string;
  sheet?: string;
  encoding: string;
  mustBeUnique: boolean;
}

export interface Request {
  options: JoinOptions;
  kind: Kind;
  sides: Pair<SideRequest>;
  outputFormats: OutputFormats;
  select?: string[];
  maxRows?: number;
}

export const NAME_THE_KEYS = "name the key columns with --on, or with both --left-on and --right-on";

async function listOf(
  buffers: ReadBuffers,
  columns: Columns | undefined,
  option: string,
): Promise<string[] | undefined> {
  if (columns === undefined) return undefined;
  const list = typeof columns === "object" ? columns.map(String) : await parseCsvLine(buffers, String(columns));
  if (list?.length && list.every((name) => name !== "")) return list;
  throw new UsageError(`${option} takes column names or positions with commas between, not ${quote(String(columns))}`);
}

/** Rejects unknown options and values, since ignoring a misspelt one would silently run a different join. */
function assertKnown(options: JoinOptions): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(JOIN_OPTIONS, name) && !LIBRARY_ONLY_OPTIONS.includes(name))
      throw new UsageError(`join() has no option ${quote(name)}`);
    const isFlag = name in JOIN_OPTIONS && JOIN_OPTIONS[name].value === undefined;
    // "false" from a form or an environment variable would turn the option on.
    if (isFlag && typeof value === "string") throw wrongArgument(flagOf(name), "true or false", value);
    if (!isFlag && name in JOIN_OPTIONS && value === true) throw wrongArgument(flagOf(name), "a value", value);
    const choices = JOIN_OPTIONS[name]?.choices;
    if (choices && value !== undefined && !choices.includes(value)) {
      throw new UsageError(`${flagOf(name)} takes one of ${choices.join(", ")}, not ${quote(String(value))}`);
    }
  }
}

/** What a pair of flags such as `--header` and `--no-header` says of a side. The side's own flags come first. */
function declared(options: JoinOptions, side: SideName, subject: "Header" | "Quotes"): boolean | undefined {
  const pairs = [
    [`${side}${subject}`, `${side}No${subject}`],
    [subject.toLowerCase() as Lowercase<typeof subject>, `no${subject}`],
  ] as const;
  const [own, both] = pairs.map(([yes, no]) => {
    if (options[yes] && options[no]) throw new UsageError(`${flagOf(yes)} and ${flagOf(no)} contradict each other`);
    return options[no] ? false : options[yes];
  });
  return own ?? both;
}

async function sideRequest(
  buffers: ReadBuffers,
  name: SideName,
  options: JoinOptions,
  kind: Kind,
): Promise<SideRequest> {
  const keys =
    (await listOf(buffers, options[`${name}On`], `--${name}-on`)) ?? (await listOf(buffers, options.on, "--on"));
  if (kind === "cross" && keys)
    throw new UsageError("--cross pairs every row with every row, so it takes no key columns");
  if (kind !== "cross" && !keys && (options.leftOn ?? options.rightOn) !== undefined)
    throw new UsageError(NAME_THE_KEYS);
  const format = options[`${name}Format`] ?? options.format;
  const delimiter = options[`${name}Delimiter`] ?? options.delimiter ?? (format === "tsv" ? "\t" : undefined);
  if (delimiter !== undefined) parseDelimiter(delimiter, "-d");
  const comment = options[`${name}Comment`] ?? options.comment;
  checkComment(comment, "--comment");
  const lines = (count: number | string | undefined, option: string): number | undefined =>
    count === undefined ? undefined : parseCount(count, option, 0);
  return {
    name,
    keys: keys ?? [],
    format: format === "tsv" ? "csv" : format,
    sheet: (options[`${name}Sheet`] ?? options.sheet)?.toString(),
    header: declared(options, name, "Header"),
    quotes: declared(options, name, "Quotes"),
    delimiter,
    comment,
    encoding: options[`${name}Encoding`] ?? options.encoding ?? "utf8",
    skip: lines(options[`${name}Skip`] ?? options.skip, "--skip"),
    skipFooter: lines(options[`${name}SkipFooter`] ?? options.skipFooter, "--skip-footer"),
    rowNames: options[`${name}RowNames`] ?? options.rowNames,
    escape: options[`${name}Escape`] ?? options.escape,
    mustBeUnique: options.validate?.split(":")[SIDE_NAMES.indexOf(name)] === "1",
  };
}

export async function parseRequest(buffers: ReadBuffers, options: JoinOptions): Promise<Request> {
  assertKnown(options);
  const kinds = KINDS.filter((kind) => options[kind]);
  if (kinds.length > 1) throw new UsageError(`choose one kind of join, not --${kinds.join(" and --")}`);
  const [kind = "inner"] = kinds;
  if (options.on !== undefined && (options.leftOn ?? options.rightOn) !== undefined) {
    throw new UsageError("give either --on, or --left-on with --right-on");
  }
  if (kind === "cross" && options.validate) throw new UsageError("--cross has no keys for --validate to check");

  const sides: Pair<SideRequest> = [
    await sideRequest(buffers, "left", options, kind),
    await sideRequest(buffers, "right", options, kind),
  ];
  const [left, right] = sides.map(({ keys }) => keys.length);
  if (left !== right)
    throw new UsageError(`--left-on and --right-on must name the same number of columns, not ${left} and ${right}`);
  const maxRows = options.maxRows === undefined ? undefined : parseCount(options.maxRows, "--max-rows", 0);
  const select = await listOf(buffers, options.select, "--select");
  return { options, kind, sides, maxRows, select, outputFormats: outputFormatsOf(options) };
}

// The one table of the join's options. The library takes them by these names, and the command as flags.

import {
  flag,
  LIMIT_OPTIONS,
  type OptionTable,
  oneOf,
  RUNNER_OPTIONS,
  type RunnerOptions,
  type ValuesOf,
  valued,
} from "../engine/options.ts";
import type { RunControl } from "../engine/runner.ts";
import { ESCAPES } from "../format/csv/csv-options.ts";
import type { OutputPlace } from "../fs/destination.ts";

/** A file, a folder, a glob, `-` for standard input, or a stream of bytes. */
export type JoinInput = string | AsyncIterable<Uint8Array | string>;
/** A file, a folder if it ends in a slash, `-` for standard output, or a stream. */
export type JoinOutput = OutputPlace;
/** A CSV line of names or positions from 1, or a list of them. */
export type Columns = string | number | readonly (string | number)[];

/** `COLUMN=TYPE`, a list of those, or an object of types by column. */
export type ColumnTypes = string | readonly string[] | Readonly<Record<string, string>>;

export const SIDE_NAMES = ["left", "right"] as const;
export type SideName = (typeof SIDE_NAMES)[number];
export type Pair<T> = [left: T, right: T];

const KEY_OPTIONS = {
  on: valued<Columns>("columns", "the key columns of both sides: names, or positions from 1"),
  leftOn: valued<Columns>("columns", "the key columns of the left side"),
  rightOn: valued<Columns>("columns", "the key columns of the right side"),
  ignoreCase: flag("match keys in any letter case", "i"),
  numeric: flag("match numbers by value, so that 007, 7 and 7.0 are equal"),
  exact: flag("compare keys byte for byte, without trimming"),
  matchEmpty: flag("let empty keys match each other"),
  null: valued<string | readonly string[]>("text", "treat this text as empty in a key, or under --type", {
    isRepeatable: true,
  }),
};

const KIND_OPTIONS = {
  inner: flag("write a row for each pair of matching rows (the default)"),
  left: flag("also write left rows that have no match"),
  right: flag("also write right rows that have no match"),
  full: flag("also write rows of either side that have no match"),
  semi: flag("write only the left rows that have a match, once each"),
  anti: flag("write only the left rows that have no match"),
  cross: flag("pair every left row with every right row"),
};

const CHECK_OPTIONS = {
  validate: oneOf(["1:1", "m:1", "1:m"], "fail if a key repeats on a side marked 1"),
  unmatchedLeft: valued<JoinOutput>("file", "write the left rows that have no match to this file"),
  unmatchedRight: valued<JoinOutput>("file", "write the right rows that have no match to this file"),
  failOnUnmatched: flag("exit with status 1 if a left row has no match"),
  maxRows: valued<number | string>("count", "fail, before writing, if the output would have more rows"),
  dryRun: flag("print the summary and the output's size, and write no rows"),
};

const OUTPUT_OPTIONS = {
  output: valued<JoinOutput>("file", "a file, or FOLDER/ for part files (default: standard output)", { short: "o" }),
  outputFormat: oneOf(["csv", "tsv", "jsonl", "parquet"], "the output's format (default: as its name says)"),
  overwrite: flag("replace an earlier output folder"),
  select: valued<Columns>("columns", "write only these columns, in this order"),
  type: valued<ColumnTypes>("column=type", "make a column integer, double, decimal, boolean, date or timestamp", {
    isRepeatable: true,
  }),
  indicator: valued("name", "add a column that says whether a row came from both, left or right"),
  suffix: valued("text", "add this to a right column's name if the left has it too (default: _right)"),
  order: oneOf(["left", "key"], "keep the order of the left rows, or sort by key"),
  outputDelimiter: valued("char", "the delimiter of the output (default: the left side's)"),
  crlf: flag("end lines with CR LF"),
  bom: flag("start with a byte order mark, for Excel"),
  stats: valued<JoinOutput>("file", "write the summary as JSON"),
  report: valued<JoinOutput>("file.html", "write an HTML report of the join"),
};

const SIDE_OPTIONS = {
  format: oneOf(["csv", "tsv", "jsonl", "parquet"], "the format (default: by each file's first bytes and name)"),
  sheet: valued<string | number>("name", "the sheet of a workbook, by name or position (default: the first)"),
  delimiter: valued("text", "the delimiter, such as ; or :: or \\001 (default: detected per file)", { short: "d" }),
  encoding: valued("name", "the encoding, such as windows-1252 or utf-16 (default: utf-8)"),
  header: flag("the first row names the columns"),
  noHeader: flag("the first row is data"),
  skip: valued<number | string>("lines", "skip this many lines at the top of each file"),
  skipFooter: valued<number | string>("lines", "skip this many lines at the end of each file"),
  comment: valued("char", "skip the lines that start with this character"),
  rowNames: flag("the header has no name for the first column, as R writes it"),
  quotes: flag("read a quoted field of several lines as one, even if each line looks like a row"),
  noQuotes: flag("read quotes as plain text"),
  escape: oneOf(ESCAPES, "whether a backslash escapes quotes, as in MySQL's exports"),
};

const READ_OPTIONS = {
  padRows: flag("fill short rows with empty fields"),
  badRows: valued<JoinOutput>("file", "write rows of the wrong width to this file instead of failing"),
};

const RESOURCE_OPTIONS = {
  ...LIMIT_OPTIONS,
  strategy: oneOf(["broadcast", "hash", "sort"], "how to join (default: chosen by the inputs' sizes and the memory)"),
};

/** The options under their headings in the help. */
export const JOIN_OPTION_GROUPS = {
  Keys: KEY_OPTIONS,
  "Kinds of join": KIND_OPTIONS,
  Checks: CHECK_OPTIONS,
  Output: OUTPUT_OPTIONS,
  "Reading (also for one side, as in --left-skip and --right-no-header)": SIDE_OPTIONS,
  "Reading both sides": READ_OPTIONS,
  Resources: RESOURCE_OPTIONS,
  Cluster: RUNNER_OPTIONS,
};

/** The forms of SIDE_OPTIONS for one side, such as `leftSkip`. */
export const ONE_SIDED_OPTIONS: OptionTable = Object.fromEntries(
  SIDE_NAMES.flatMap((side) =>
    Object.entries(SIDE_OPTIONS).map(([name, { value, choices }]) => [
      side + name[0].toUpperCase() + name.slice(1),
      { value, choices, help: "" },
    ]),
  ),
);

/** Every option that has a flag. */
export const JOIN_OPTIONS: OptionTable = Object.assign({}, ONE_SIDED_OPTIONS, ...Object.values(JOIN_OPTION_GROUPS));

type SideOptions = ValuesOf<typeof SIDE_OPTIONS>;
type OneSidedOptions = { [Name in keyof SideOptions as `${SideName}${Capitalize<Name>}`]: SideOptions[Name] };

/** The options of `mrjoin join`, in camel case. docs/join.md describes each. */
export interface JoinOptions
  extends ValuesOf<typeof KEY_OPTIONS & typeof KIND_OPTIONS & typeof CHECK_OPTIONS & typeof OUTPUT_OPTIONS>,
    ValuesOf<typeof SIDE_OPTIONS & typeof READ_OPTIONS & typeof RESOURCE_OPTIONS>,
    OneSidedOptions,
    RunnerOptions,
    RunControl {
  /** @internal Replaces the planned sizes, so that tests reach every path with a few rows. */
  sizes?: Partial<Sizes>;
}

/** The options that have no command-line flag of the same name. */
export const LIBRARY_ONLY_OPTIONS: string[] = [
  "hadoop",
  "signal",
  "onProgress",
  "onNote",
  "sizes",
] satisfies (keyof JoinOptions)[];

export type Kind = keyof typeof KIND_OPTIONS;
export const KINDS = Object.keys(KIND_OPTIONS) as Kind[];
export type Strategy = NonNullable<JoinOptions["strategy"]>;
export type Order = NonNullable<JoinOptions["order"]>;

/** The sizes of a task's buffers, in bytes. Together they fit in its share of the memory. */
export interface Sizes {
  split: number;
  /** A hash table with its records. */
  table: number;
  /** Records that wait to be partitioned. Their partitioned copy takes as much again. */
  run: number;
  /** An output buffer, where rows wait for the task's turn to write. */
  output: number;
  /** The longest row for which the other buffers have room from the start. For a longer one, they move. */
  longRow: number;
  /** The input that one partition should get. */
  partition: number;
  /** The keys of a smaller side than this are counted exactly. Only tests set it. */
  exact?: number;
  /** How much of a streamed input is on disk at a time. Only tests set it. */
  piece?: number;
}

import type { Writable } from "node:stream";
import type { LimitOptions } from "../engine/memory-budget.ts";
import type { RunControl, RunnerOptions } from "../engine/runner.ts";

/** A file, a folder, a glob, `-` for standard input, or a stream of bytes. */
export type JoinInput = string | AsyncIterable<Uint8Array | string>;
/** A file, a folder if it ends in a slash, `-` for standard output, or a stream. */
export type JoinOutput = string | Writable;
/** A CSV line of names or positions from 1, or a list of them. */
export type Columns = string | number | readonly (string | number)[];

export const KINDS = ["inner", "left", "right", "full", "semi", "anti", "cross"] as const;
export type Kind = (typeof KINDS)[number];
export const STRATEGIES = ["broadcast", "hash", "sort"] as const;
export type Strategy = (typeof STRATEGIES)[number];
export const ORDERS = ["left", "key"] as const;
export type Order = (typeof ORDERS)[number];
export const VALIDATIONS = ["1:1", "m:1", "1:m"] as const;

/** How a side is read. Each can be given for both sides, or with `left` or `right` before it for one. */
interface ReadOptions {
  delimiter?: string;
  encoding?: string;
  header?: boolean;
  noHeader?: boolean;
  skip?: number | string;
}

type Sided<Side extends string> = { [Name in keyof ReadOptions as `${Side}${Capitalize<Name>}`]: ReadOptions[Name] };

/** The options of `mrjoin join`, in camel case. docs/join.md describes each. */
export interface JoinOptions
  extends ReadOptions,
    Sided<"left">,
    Sided<"right">,
    Partial<Record<Kind, boolean>>,
    LimitOptions,
    RunnerOptions,
    RunControl {
  on?: Columns;
  leftOn?: Columns;
  rightOn?: Columns;
  exact?: boolean;
  ignoreCase?: boolean;
  numeric?: boolean;
  matchEmpty?: boolean;
  null?: string | readonly string[];

  validate?: (typeof VALIDATIONS)[number];
  unmatchedLeft?: JoinOutput;
  unmatchedRight?: JoinOutput;
  failOnUnmatched?: boolean;

  output?: JoinOutput;
  /** Replaces an earlier output folder. A file is always replaced. */
  overwrite?: boolean;
  outputDelimiter?: string;
  crlf?: boolean;
  bom?: boolean;
  suffix?: string;
  select?: Columns;
  indicator?: string;
  order?: Order;
  /** A file for the account as JSON. */
  stats?: JoinOutput;
  /** A file for a page that shows what the join did. */
  report?: JoinOutput;
  /** Gives the account and the output's size, and writes no rows anywhere. */
  dryRun?: boolean;
  /** Fails, before any row is written, if the output would have more. */
  maxRows?: number | string;

  noQuotes?: boolean;
  padRows?: boolean;
  badRows?: JoinOutput;

  strategy?: Strategy;
  /** @internal Replaces the planned sizes, so that tests reach every path with a few rows. */
  sizes?: Partial<Sizes>;
}

/** The buffers of a task. Together they keep within its share of the memory. */
export interface Sizes {
  split: number;
  /** A hash table with its records. */
  table: number;
  /** Records that wait to be partitioned. Their partitioned copy takes as much again. */
  run: number;
  /** Output rows that wait for their turn. */
  sink: number;
  /** The input that one partition should get. */
  partition: number;
}

import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { Writable } from "node:stream";
import { parse } from "csv-parse/sync";
import { join } from "../../dist/index.js";
import { mrjoin } from "../support/command.ts";
import { scratch } from "../support/files.ts";

export const STRATEGIES = ["broadcast", "hash", "sort"];

/** Sizes under which a few kilobytes make many splits and partitions, and a few dozen rows overflow a table. */
export const TINY = { split: 300, table: 1500, run: 500, output: 200, partition: 2000 };

/** CSV with every field in quotes, so that any text reads back as itself. */
export const quoted = (rows) =>
  rows.map((row) => `${row.map((field) => `"${field.replaceAll('"', '""')}"`).join()}\n`).join("");

/** `count` lines, each made from its number. */
export const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join("");

export const rowsOf = (text, options) => parse(text, { record_delimiter: "\n", ...options });

/** A stream that keeps what it is given, as `text`. */
export function collector() {
  const chunks = [];
  const stream = new Writable({ write: (chunk, _encoding, done) => done(void chunks.push(chunk)) });
  return Object.defineProperty(stream, "text", { get: () => Buffer.concat(chunks).toString() });
}

/** Joins two files with these contents through the library, and adds the output's `text` to the account. */
export async function joined(left, right, options) {
  const folder = scratch({ "l.csv": left, "r.csv": right });
  const [l, r, output] = ["l.csv", "r.csv", "out.csv"].map((name) => joinPath(folder, name));
  return { ...(await join(l, r, { ...options, output })), text: readFileSync(output, "utf8") };
}

/** Runs `mrjoin join` among `files`. The result can `read` what is there afterwards. */
export async function command(files, args, options) {
  const folder = scratch(files);
  const result = await mrjoin(folder, ["join", ...(Array.isArray(args) ? args : args.split(" "))], options);
  return { ...result, folder, read: (name) => readFileSync(joinPath(folder, name), "utf8") };
}

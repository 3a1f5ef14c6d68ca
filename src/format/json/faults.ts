// Error messages for malformed JSON rows.

import { formatSize } from "../../errors/sizes.ts";
import { quote, withCommas } from "../../errors/wording.ts";
import { BACKSLASH, LF, MAX_COLUMNS, SPACE } from "../../kernel/layout.ts";
import type { RecordLimit } from "../read-buffers.ts";
import type { JsonLayout } from "./json-layout.ts";

/** How much of a row is decoded to show what is wrong in it. */
const SHOWN_BYTES = 80;
/** A word or a number, or else one character. */
const TOKEN = /^([\w.+-]+|.)/su;
const KINDS: [RegExp, string][] = [
  [/^\[/, "an array"],
  [/^"/, "a string"],
  [/^[\d-]/, "a number"],
];

export interface RowFault {
  reason: string;
  remedy: string;
  /** The offset whose line is reported. */
  offset: number;
}

type Fault = Omit<RowFault, "offset">;

const NEST_NAMES = "if the names are data, move them into one nested object";
export const TOO_MANY_FIELDS = `the rows have over ${withCommas(MAX_COLUMNS)} different fields; ${NEST_NAMES}`;

export function namesTooLong({ bytes, option }: RecordLimit): string {
  return `the names of the rows' different fields take over ${formatSize(bytes)}; raise ${option}, or ${NEST_NAMES}`;
}

/** For a file that may be one object around an array of the rows. */
export const UNWRAP_ADVICE = "; if the rows are inside one object, write them as lines, as with jq -c '.rows[]'";

export const UNCLOSED_ARRAY =
  'the file starts as a JSON array, but does not end with "]"; if it was cut short, get a fresh copy';

export const BROKEN_NAME: Fault = {
  reason: "a field's name holds half of a surrogate pair, which is not text",
  remedy: "rename the field",
};

export function repeatedField(name: string): Fault {
  return { reason: `the row has the field ${quote(name)} twice`, remedy: "remove one of them" };
}

/** `row` holds the bytes from its first one that is not blank. */
export function notAnObject(row: Buffer, { form }: JsonLayout): Fault {
  if (row[0] === LF) return { reason: "the array has a comma too many", remedy: "remove it" };
  const text = row.toString("utf8", 0, SHOWN_BYTES).split("\n")[0].trimEnd();
  const kind = KINDS.find(([pattern]) => pattern.test(text))?.[1];
  const found = kind && isJson(text) ? `${kind}, ${quote(text)}` : quote(text);
  const rule = form === "array" ? "every element of the array" : "every line";
  return { reason: `expected a JSON object, but found ${found}`, remedy: `make ${rule} an object in braces` };
}

/** `rest` holds the row from the byte that cannot stand there, which is at `offset` in the file. */
export function invalidJson(before: string, rest: Buffer, offset: number, { form }: JsonLayout): Fault {
  const place =
    form === "lines"
      ? `at character ${withCommas(before.length + 1)}`
      : `at byte ${withCommas(offset + 1)} of the file`;
  const invalid = (problem: string, remedy: string): Fault => ({ reason: `invalid JSON: ${problem}`, remedy });
  if (rest[0] === LF) {
    if (form !== "lines") return invalid(`a string or an object is not closed ${place}`, "close it");
    const remedy = "if the line was cut short, complete it; if rows span lines, put each on one with jq -c";
    return invalid("the line ends before its object does", remedy);
  }
  const text = rest.toString("utf8", 0, SHOWN_BYTES);
  if (rest[0] === BACKSLASH) return invalid(`a backslash ${place} starts no valid escape`, "write a backslash as \\\\");
  const [token] = TOKEN.exec(text) as RegExpExecArray;
  const problem = `unexpected ${quote(token)} ${place}`;
  if (isJson(before)) {
    const remedy =
      form === "array" ? "put a comma between two rows" : "end each row with a line feed, and nothing else";
    return invalid(`${problem}, after a whole object`, remedy);
  }
  if (rest[0] < SPACE) return invalid(problem, "write a control character as an escape, such as \\t");
  if (/^(NaN|-?Infinity)$/.test(token)) return invalid(problem, "JSON has no such number, so write null or a string");
  return invalid(problem, "fix the row");
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

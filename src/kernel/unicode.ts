// Unicode's rules for keys and names. The kernel imports the last two functions, and join/fold.ts describes them.
import { CHAR_MAY_COMPOSE, CHAR_ODD_CASE, KEY_EXACT, KEY_IGNORE_CASE } from "./join-layout.ts";

/** Marks, and Hangul's vowels and finals: all below U+10000 that NFC joins to a neighbour, or reorders. */
const COMBINING = /[\p{M}\u1160-\u11ff]/u;
/** Its lower case depends on whether it ends a word. */
const CAPITAL_SIGMA = "Σ";

/** White space, control characters, and the spaces and marks of no width. common/spaces.ts has the same set. */
const EDGE_SPACE = /[\0-\x20\x7f-\xa0\xad\u061c\u1680\u180e\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ufeff]/;
/** Node sorts a run of marks in quadratic time, so one of this length is sorted beforehand. */
const LONG_RUN = 256;
/** The marks with the lowest and the highest combining class. */
const [FIRST_MARK, LAST_MARK] = ["\u0334", "\u0345"];

/** Removes what counts as spaces from the edges of a key or a column name. */
export function trimSpaces(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && EDGE_SPACE.test(text[start])) start++;
  while (start < end && EDGE_SPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** Whether `first` has a higher combining class than `second`. Node shows that only by swapping the two. */
function sortsAfter(first: string, second: string): boolean {
  return (first + second).normalize("NFD") !== first + second;
}

/** Puts long runs of marks in their canonical order, with one pass over a run for each combining class in the text. */
function sortMarks(text: string): string {
  const marks = new Set<string>();
  for (const char of new Set(text).values().filter((char) => COMBINING.test(char))) {
    const parts = char.normalize("NFD");
    if (parts !== char) text = text.replaceAll(char, parts);
    for (const part of parts) if (sortsAfter(part, FIRST_MARK) || sortsAfter(LAST_MARK, part)) marks.add(part);
  }
  const sorted = [...marks].sort((a, b) => Number(sortsAfter(a, b)) - Number(sortsAfter(b, a)));
  const classes: string[] = [];
  sorted.forEach((mark, at) => {
    if (at === 0 || sortsAfter(mark, sorted[at - 1])) classes.push(mark);
    else classes[classes.length - 1] += mark;
  });
  const others = classes.map((members) => new RegExp(`[^${members}]`, "gu"));
  // A pattern that matched a whole run would overflow the stack, so its start and its end are found apart.
  const runStart = new RegExp(`[${sorted.join("")}]{${LONG_RUN}}`, "u");
  const runEnd = new RegExp(`[^${sorted.join("")}]|$`, "u");
  let done = "";
  for (let start = text.search(runStart); start >= 0; start = text.search(runStart)) {
    const end = start + text.slice(start).search(runEnd);
    const run = text.slice(start, end);
    done += text.slice(0, start) + others.map((other) => run.replace(other, "")).join("");
    text = text.slice(end);
  }
  return done + text;
}

/** The text in NFC, in time that is linear in its length. */
export function composed(text: string): string {
  const hasLongRun = text.length >= LONG_RUN && new RegExp(`\\p{M}{${LONG_RUN}}`, "u").test(text);
  return (hasLongRun ? sortMarks(text) : text).normalize();
}

function isComposedAnywhere(text: string): boolean {
  return !COMBINING.test(text) && text.normalize() === text;
}

export function foldChar(code: number): number {
  const char = String.fromCharCode(code);
  if (!isComposedAnywhere(char)) return CHAR_MAY_COMPOSE;
  const lower = char.toLowerCase();
  const size = Buffer.byteLength(char);
  if (char === CAPITAL_SIGMA || Buffer.byteLength(lower) !== size || !isComposedAnywhere(lower)) return CHAR_ODD_CASE;
  return Buffer.from(lower).readUIntLE(0, size);
}

export function foldText(text: string, keyRules: number): string {
  const cased = keyRules & KEY_IGNORE_CASE ? text.toLowerCase() : text;
  return keyRules & KEY_EXACT ? cased : composed(cased);
}

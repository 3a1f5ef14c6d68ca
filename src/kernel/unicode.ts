// The functions that the kernel imports, since Unicode's tables are in Node. join/fold.ts describes them.
import { CHAR_MAY_COMPOSE, CHAR_ODD_CASE, KEY_EXACT, KEY_IGNORE_CASE } from "./join-layout.ts";

/** Marks, and Hangul's vowels and finals: all below U+10000 that NFC joins to a neighbour, or reorders. */
const COMBINING = /[\p{M}\u1160-\u11ff]/u;
/** Its lower case depends on whether it ends a word. */
const CAPITAL_SIGMA = "Σ";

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
  return keyRules & KEY_EXACT ? cased : cased.normalize();
}

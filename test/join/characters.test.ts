// Invisible characters and combining marks, in keys and in messages.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { quote } from "../../src/errors/wording.ts";
import { csvLine } from "../../src/format/csv/csv-line.ts";
import { composed, trimSpaces } from "../../src/kernel/unicode.ts";
import { joined, quoted } from "./support.ts";

const CHARACTERS = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code).toWellFormed());

test("keys and names lose the same characters at their edges", async () => {
  const spaces = CHARACTERS.filter((char) => trimSpaces(char) === "");
  const required = CHARACTERS.filter((char) =>
    /[\p{White_Space}\p{Cc}\p{Bidi_Control}\xad\u200b\u2060\ufeff]/u.test(char),
  );
  expect(new Set(required).difference(new Set(spaces))).toEqual(new Set());
  const left = quoted([["k"], ...CHARACTERS.flatMap((char) => [[`${char}7`], [`7${char}`]])]);
  const { text } = await joined(left, "k\n7\n", { on: "k", quotes: true });
  const rows = spaces.flatMap((char) => [`${char}7`, `7${char}`]).map((key) => `${csvLine([key], ",")}\n`);
  expect(text).toBe(`k\n${rows.join("")}`);
  expect((await joined(left, "k\n7\n", { on: "k", quotes: true, exact: true })).outputRows).toBe(0);
});

test("long runs of marks are composed as Node composes them", async () => {
  const mark = fc.constantFrom(..."\u0301\u0316\u0323\u0334\u0344\u0345\u0f73\u05b0\u{1d165}");
  const run = fc.string({ unit: mark, minLength: 200, maxLength: 400 });
  const text = fc.array(fc.tuple(fc.constantFrom("a", "ệ", "\u093e", ""), run), { maxLength: 3 });
  const property = fc.property(text, (parts) => {
    const whole = parts.flat().join("");
    expect(composed(whole)).toBe(whole.normalize());
  });
  await fc.assert(property, { seed: 1 });
});

test("a key with a million marks matches in any order of them", async () => {
  const [above, below] = ["\u0301".repeat(500_000), "\u{1d165}".repeat(500_000)];
  expect((await joined(`k\na${above}${below}\n`, `k\na${below}${above}\n`, { on: "k" })).outputRows).toBe(1);
});

test.for([
  ["a\u00a0b\u200b", '"a\\u00a0b\\u200b"'],
  ["\ufeff\u00ad\u3164\u{e0041}\0", '"\\ufeff\\u00ad\\u3164\\udb40\\udc41\\u0000"'],
  ["e\u0301", '"e\\u0301"'],
  ["é हिन्दी 😀", '"é हिन्दी 😀"'],
])("a message shows %j as %s", ([text, shown]) => {
  expect(quote(text)).toBe(shown);
});

test("a row of blank fields is written with its first in quotes", () => {
  const rows = [[""], ["", ""], [" ", ""], ["", "a"]];
  expect(rows.map((row) => csvLine(row, ","))).toEqual(['""', '"",', '" ",', ",a"]);
  expect(csvLine(["\t", ""], "\t")).toBe('"\t"\t');
});

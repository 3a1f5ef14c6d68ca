// Which keys match and how they sort, against a plain model.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { joined, lines, quoted, rowsOf } from "./support.ts";

/** A decimal number as digits and a power of ten, without trailing zeros. */
function decimal(text) {
  const [, sign, whole, fraction = "", exponent = 0] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,8}))?$/i.exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  let [digits, power] = [BigInt(sign + whole + fraction), Number(exponent) - fraction.length];
  for (; digits && digits % 10n === 0n; digits /= 10n) power++;
  return { digits, power: digits ? power : 0 };
}

function modelPart(text, rules) {
  const plain = (text) => (rules.exact ? text : text.replace(/^[\s\0]+|[\s\0]+$/g, "").normalize());
  if (rules.null.map(plain).includes(plain(text))) return "";
  const number = rules.numeric && decimal(plain(text));
  if (number) return [String(number.digits), number.power];
  return plain(rules.ignoreCase ? text.toLowerCase() : text);
}

function modelKey(parts, rules) {
  const key = parts.map((part) => modelPart(part, rules));
  return rules.matchEmpty || !key.includes("") ? JSON.stringify(key) : undefined;
}

const SPELLINGS = [
  ["", " ", "\t", "NA", "na", " NA ", "\u00a0"],
  ["0", "-0", "+0.00", ".0", "0e5", ".", "-", "e1"],
  ["7", "007", "7.", "7.0", "+7", "70e-1", ".7E1", " 7", "-7", "7e", "7.0.0", "7 0", "0x7", "７"],
  ["9007199254740992", "9007199254740993", "9007199254740993.0", "9.007199254740993e15"],
  ["né", "ne\u0301", "NÉ", "NE\u0301", "ne", "\u212b", "Å", "å", "A\u030a"],
  ["İ", "i\u0307", "I", "i", "ß", "SS", "ẞ", "ΟΔΟΣ", "οδος", "й", "и\u0306", "Й", "한", "\u1112\u1161\u11ab"],
  ["が", "か\u3099", "か", "ệ", "Ệ", "ê\u0323", "e\u0323\u0302", "각", "가\u11a8", "Ａ’", "ａ’", "ΣΑ", "σα", "ςα"],
  [
    'a"b',
    'A"B',
    'a""b',
    '"',
    "a,b",
    "a\nb",
    "a\0",
    "a",
    "@[`{",
    "Sixteen bytes ok",
    "SIXTEEN BYTES OK",
    "seventeen_bytes_A",
  ],
];
const rules = fc.record({
  exact: fc.boolean(),
  ignoreCase: fc.boolean(),
  numeric: fc.boolean(),
  matchEmpty: fc.boolean(),
  null: fc.subarray(["NA", "né", 'a"b', "0"]),
});
const keyLists = fc.tuple(fc.constantFrom(...SPELLINGS), fc.integer({ min: 1, max: 2 })).chain(([words, parts]) => {
  const key = fc.array(fc.constantFrom(...words, ""), { minLength: parts, maxLength: parts });
  return fc.array(key, { minLength: 20, maxLength: 40 });
});

test("keys match as in the model, quoted or not, and are written unchanged", () =>
  fc.assert(
    fc.property(keyLists, rules, async (keys, rules) => {
      const on = ["a", "b"].slice(0, keys[0].length);
      const right = quoted([[...on, "m"], ...keys.map((key, at) => [...key, String(at)])]);
      const left = right
        .replace('"m"', "n")
        .replace(/"(?:[^"]|"")*"/g, (field) => field.replace(/^"([^",\n]*)"$/, "$1"));
      const model = keys.map((key) => modelKey(key, rules));
      const expected = keys.flatMap((key, n) =>
        model.flatMap((other, m) => (other && other === model[n] ? [[...key, String(n), String(m)]] : [])),
      );
      expect(rowsOf((await joined(left, right, { ...rules, on })).text).slice(1)).toEqual(expected);
    }),
    { numRuns: 300, seed: 1 },
  ));

test("--numeric with --order key sorts by value, after text", async () => {
  const spelling = fc.stringMatching(/^[+-]?[019]{1,20}(\.[019]{0,20})?(e[+-]?[0-9])?$/);
  const numbers = await fc.sample(spelling, { numRuns: 2000, seed: 1 });
  const value = (text) => decimal(text).digits * 10n ** BigInt(decimal(text).power + 40);
  const left = ["k", ...numbers, "😀", "abc", ""].join("\n");
  const { text } = await joined(left, "k\n", { on: "k", anti: true, numeric: true, order: "key" });
  const sorted = numbers.toSorted((a, b) => Math.sign(Number(value(a) - value(b))));
  expect(text.split("\n")).toEqual(["k", "abc", "😀", ...sorted, ""]);
});

test("every character matches its other Unicode forms, so the kernel takes none for composed that is not", async () => {
  const all = Array.from({ length: 0x30000 }, (_, code) => String.fromCodePoint(code).toWellFormed());
  const changing = all.filter((char) => char.normalize("NFD") !== char);
  const file = (form) => `k\n${lines(changing.length, (at) => `${at}_${form(changing[at])}`)}`;
  const [asIs, decomposed] = [file(String), file((char) => char.normalize("NFD"))];
  expect((await joined(asIs, decomposed, { on: "k" })).left).toMatchObject({ matched: changing.length, unmatched: 0 });
  expect((await joined(asIs, decomposed, { on: "k", exact: true })).outputRows).toBe(0);
});

test("every character is folded as Node folds it", async () => {
  const keys = Array.from({ length: 0x11000 - 0x80 }, (_, at) => `É${String.fromCodePoint(0x80 + at).toWellFormed()}.`);
  const folded = keys.map((key) => key.toLowerCase().normalize());
  const right = ["k,f", ...new Set(folded.map((key) => `${key},${key}`))].join("\n");
  const { text } = await joined(["k", ...keys].join("\n"), right, { on: "k", ignoreCase: true, select: "f" });
  expect(text).toBe(`f\n${folded.join("\n")}\n`);
});

test("parts are compared one by one, and sort so too", async () => {
  const { text } = await joined("a,b\nab,c\na,bc\na b,a\n", "a,b,v\na,bc,1\n", { on: "a,b", left: true, order: "key" });
  expect(text).toBe("a,b,v\na,bc,1\na b,a,\nab,c,\n");
});

// Generators of JSON texts, in the spellings that JSON.stringify never uses too.
import * as fc from "fast-check";

const CHARS = ["a", "é", "€", "😀", " ", ",", ":", "{", "]", "\x7f", "\u2028", "fifteen letters"];
const ESCAPES = String.raw`\" \\ \/ \b \f \n \r \t \u0000 \u001F \u0061 \u00e9 \u20AC \ud83d\ude00 \ud83d \udE00`;
const NAMES = ['"id"', '"a"', '"b"', '"\\u0061"', '""', '"7"', '"__proto__"', '"a name of over sixteen bytes"'];
const PIECES = [...'{}[]",:\\ \t\r\n01-+.eEu/\0\x1fé', "null", "tru", "false", "NaN", '"a":', "\\u12", "\\ud800"];

const string = fc.array(fc.constantFrom(...CHARS, ...ESCAPES.split(" "))).map((parts) => `"${parts.join("")}"`);
const number = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?([eE][-+]?\d{1,3})?$/);
const name = fc.oneof({ arbitrary: fc.constantFrom(...NAMES), weight: 9 }, string);

/** An object. Half of them have `blanks` around their tokens. */
export function rowText(blanks) {
  const objectWith = (blank) => {
    const spaced = (token) => fc.tuple(blank, token, blank).map((parts) => parts.join(""));
    const list = (items, [open, close]) => fc.tuple(items, blank).map(([all, gap]) => open + all.join() + gap + close);
    return fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, number, string, fc.constantFrom("true", "false", "null"), tie("nested")),
      nested: fc.oneof(tie("object"), list(fc.array(spaced(tie("value")), { maxLength: 3 }), "[]")),
      member: fc.tuple(spaced(name), spaced(tie("value"))),
      members: fc.uniqueArray(tie("member"), { maxLength: 4, selector: ([label]) => label }),
      object: list(
        tie("members").map((members) => members.map((member) => member.join(":"))),
        "{}",
      ),
    })).object;
  };
  return fc.oneof(objectWith(fc.constant("")), objectWith(fc.constantFrom("", "", ...blanks)));
}

export const documentOf = (rows) => ` [${rows.join(" ,\n")}]\n`;

/** Texts in which up to two places have lost characters or gained some. */
export function damaged(texts) {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...PIECES));
  const apply = (chars, [at, lost, gained]) => chars.toSpliced(at % (chars.length + 1), lost, gained);
  return fc
    .tuple(texts, fc.array(edit, { maxLength: 2 }))
    .map(([text, edits]) => edits.reduce(apply, [...text]).join(""));
}

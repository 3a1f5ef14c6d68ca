import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Kernel } from "../../src/kernel/kernel.ts";
import * as K from "../../src/kernel/layout.ts";

test("a row that the quick path takes is indexed as the general one would", async () => {
  const kernel = new Kernel();
  const [text, index] = [kernel.allocate(65536), kernel.allocate(65536)];
  const inside = fc.string({ unit: fc.constantFrom("a", " ", ",", '""', "\r", "\n", "x".repeat(30), "x".repeat(59)) });
  const goodField = fc.oneof(
    { weight: 3, arbitrary: inside.map((some) => `"${some}"`) },
    { weight: 2, arbitrary: fc.constantFrom("", "b", '"c"', "y".repeat(61)) },
  );
  const field = fc.oneof({ weight: 20, arbitrary: goodField }, fc.constantFrom('a"', ' "a"', '"a" ', '"a"b', '"'));
  const seen = new Set();
  const property = fc.property(
    fc.oneof(fc.array(field, { minLength: 1 }), fc.array(goodField, { minLength: 27, maxLength: 33 })),
    fc.constantFrom("\n", "\r\n"),
    (fields, lineEnd) => {
      const end = text + kernel.bytes.write(`${fields.join()}${lineEnd}${'a,"b\n'.repeat(20)}`, text);
      kernel.bytes[end] = K.LF;
      const indexed = (scan) => {
        kernel.words.fill(0, index / 4, index / 4 + 16384)[index / 4 + K.ROW_BEFORE] = text - 1;
        const out = scan(text, end, index, 44, K.READ_QUOTES);
        return (
          out && [kernel.words[index / 4 + K.ROW_FLAGS], ...kernel.words.subarray(index / 4 + K.ROW_ENDS, out / 4)]
        );
      };
      const quick = indexed(kernel.loops.scanQuotedRow);
      seen.add(quick ? (quick[0] >>> 0) % 2 ** K.ROW_SPARE_SHIFT : "left");
      if (!quick) return;
      const [flags, ...ends] = quick;
      expect([flags && K.ROW_IRREGULAR, ...ends]).toEqual(indexed(kernel.loops.scanAnyRow));
      const places = [text - 1, ...ends.map((end) => end & K.ADDRESS_MASK)];
      const written = ends.map((_, at) => kernel.bytes.toString("latin1", places[at] + 1, places[at + 1]));
      const spare = written.reduce((bits, one, at) => bits + (/^"[^",\r\n]*"$/.test(one) ? 2 ** at : 0), 0);
      const wellQuoted = K.ROW_WELL_QUOTED + spare * 2 ** K.ROW_SPARE_SHIFT;
      if (!written.some((one) => /^".*[",\r\n].*"$/s.test(one))) expect(flags).toBe(spare ? K.ROW_ONLY_WRAPPED : 0);
      else expect(flags >>> 0).toBe(spare && written.length > 32 - K.ROW_SPARE_SHIFT ? K.ROW_IRREGULAR : wellQuoted);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(seen).toEqual(new Set(["left", 0, K.ROW_IRREGULAR, K.ROW_ONLY_WRAPPED, K.ROW_WELL_QUOTED]));
});

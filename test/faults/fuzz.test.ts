// Random bytes for the scanner and the decoders. `FUZZ_SEED` and `FUZZ_RUNS` try others, and more.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DataError, DataInput, DataOutput, join } from "../../dist/index.js";
import { Kernel } from "../../src/kernel/kernel.ts";
import * as K from "../../src/kernel/layout.ts";
import { decodeText, encodeText } from "../../src/writable/short-text.ts";
import { TextSlicer } from "../../src/writable/text-slicer.ts";
import { collector, TINY } from "../join/support.ts";
import { check } from "./seeded.ts";

const PIECES = [...',,"\n\n\r \t\0;a1.e-İǺ😀', '""', "\r\n", "e\u0301", "x".repeat(61), '"'.repeat(63), ",".repeat(64)];
const piece = fc.constantFrom(...PIECES).map((text) => Buffer.from(text));
const joinedUp = (part) => fc.array(part, { maxLength: 60, size: "max" }).map((parts) => Buffer.concat(parts));
const noise = joinedUp(fc.oneof({ weight: 30, arbitrary: piece }, fc.uint8Array({ maxLength: 2 })));

test("the scanner stays within its buffers, and what lies around its text makes no difference", () => {
  const [ROOM, INDEX_LIMIT, GUARD] = [4096, 256, 0xa5];
  const kernel = new Kernel();
  const text = kernel.allocate(2 * ROOM) + K.SLACK;
  const index = kernel.allocate(16 * ROOM);
  const isFilled = (from, to, byte) => kernel.view(from, to - from).equals(Buffer.alloc(to - from, byte));
  function scan(bytes, filler, delimiter, columns, longest, options) {
    const end = text + bytes.length;
    kernel.bytes
      .fill(filler, K.FIRST_FREE_ADDRESS, index)
      .fill(GUARD, index, index + 16 * ROOM)
      .set(bytes, text);
    const stop = kernel.loops.scan(text, end, end, index, index + INDEX_LIMIT, delimiter, columns, longest, options);
    const [next, rows] = [kernel.results.next, kernel.results.count];
    const entries = [...kernel.words.subarray(index / 4, index / 4 + rows * (K.ROW_ENDS + columns))];
    const ends = entries
      .filter((_, at) => at % (K.ROW_ENDS + columns) >= K.ROW_ENDS)
      .map((word) => word & K.ADDRESS_MASK);
    expect({
      keepsText: kernel.view(text, bytes.length).equals(bytes),
      keepsNeighbours: isFilled(K.FIRST_FREE_ADDRESS, text, filler) && isFilled(end + 1, index, filler),
      keepsIndex: isFilled(index + INDEX_LIMIT + 4 * (K.ROW_ENDS + bytes.length + 4), index + 16 * ROOM, GUARD),
      rises: [text, ...ends, next, end].every((address, at, all) => at === 0 || address >= all[at - 1]),
    }).toEqual({ keepsText: true, keepsNeighbours: true, keepsIndex: true, rises: true });
    return { stop, next, entries };
  }
  const settings = fc.tuple(
    fc.constantFrom(44, K.SPACE, K.TAB, K.LF),
    fc.constantFrom(K.ANY_COLUMNS, 1, 2, 3),
    fc.constantFrom(70, ROOM),
    fc.nat(15),
  );
  const property = fc.property(noise, settings, fc.constantFrom(44, K.QUOTE, K.LF, K.SPACE), (bytes, rest, filler) => {
    expect(scan(bytes, filler, ...rest)).toEqual(scan(bytes, 0, ...rest));
  });
  return check(2000, property);
});

test("a join of noise gives the same rows or is refused, however it is cut and run", async () => {
  async function outcome(sides, options) {
    const output = collector();
    const [left, right] = sides.map(async function* (bytes) {
      yield Buffer.concat([Buffer.from("k,v\n"), bytes]);
    });
    const common = { on: "k", delimiter: ",", full: true, padRows: true, threads: 1, memory: "64M", output };
    const error = await join(left, right, { ...common, badRows: collector(), ...options }).then(
      () => undefined,
      (error) => error,
    );
    if (error) expect(error).toBeInstanceOf(DataError);
    return error ? "refused" : output.text.split("\n").sort();
  }
  const flag = fc.boolean();
  const rules = fc.record({ ignoreCase: flag, numeric: flag, matchEmpty: flag, noQuotes: flag });
  const side = fc.oneof(joinedUp(piece), noise);
  const property = fc.property(
    fc.tuple(side, side),
    rules,
    fc.constantFrom("hash", "sort"),
    fc.integer({ min: 20, max: 200 }),
    async (sides, options, strategy, split) => {
      expect(await outcome(sides, { ...options, strategy, sizes: { ...TINY, split } })).toEqual(
        await outcome(sides, options),
      );
    },
  );
  await check(100, property);
});

test("short texts are decoded and encoded as Node does it", () => {
  const property = fc.property(
    noise,
    fc.nat(40),
    fc.nat(40),
    fc.constantFrom("utf8", "latin1"),
    (bytes, from, size, encoding) => {
      const [start, end] = [from, from + size].map((at) => Math.min(at, bytes.length));
      const text = bytes.toString(encoding, start, end);
      const room = Buffer.alloc(3 * text.length);
      expect([
        decodeText(bytes, start, end, encoding),
        new TextSlicer(bytes, encoding).slice(start, end),
        room.toString("utf8", 0, encodeText(text, room, 0)),
      ]).toEqual([text, text, text]);
    },
  );
  return check(2000, property);
});

test("a DataInput reads nothing past its end, and a vint reads back as itself", () => {
  const methods = fc.array(
    fc.constantFrom("readByte", "readShort", "readInt", "readLong", "readDouble", "readVInt", "readUTF"),
  );
  function readAll(bytes, filler, names) {
    const input = new DataInput(
      Buffer.alloc(bytes.length + 300, filler)
        .fill(bytes, 0, bytes.length)
        .subarray(0, bytes.length),
    );
    try {
      return names.map((name) => input[name]());
    } catch (error) {
      return error.message;
    }
  }
  const property = fc.property(
    fc.uint8Array({ minLength: 1, maxLength: 40 }),
    methods,
    fc.maxSafeInteger(),
    (bytes, names, number) => {
      const values = readAll(bytes, 0, names);
      if (!Array.isArray(values)) expect(values).toBe("read past the end of what was written");
      expect(readAll(bytes, 0xff, names)).toEqual(values);
      const output = new DataOutput();
      output.writeVInt(number);
      expect(new DataInput(output.getData()).readVInt()).toBe(number);
    },
  );
  return check(2000, property);
});

// The kernel's page decoders and number texts, against plain models and on damaged input.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { readRleBitPackedHybrid } from "hyparquet/src/encoding.js";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { snappyCompress } from "hyparquet-writer/src/snappy.js";
import { describe, expect, test } from "vitest";
import { RunReader } from "#kernel-binary";
import { DataError } from "../../../src/errors/errors.ts";
import { PageMemory } from "../../../src/format/parquet/read/page-memory.ts";
import { Kernel } from "../../../src/kernel/kernel.ts";
import { SLACK } from "../../../src/kernel/layout.ts";
import { check } from "../../faults/seeded.ts";
import { parquetOf } from "./duckdb.ts";
import { readRows } from "./read-rows.ts";

const kernel = new Kernel();
const [input, guarded] = [kernel.allocate(2 ** 16), kernel.allocate(2 ** 17)];
const GUARD = Buffer.alloc(256, 0xa5);

/** Lets `decode` write `size` bytes, and checks that it writes nothing before them or after their slack. */
function decodeGuarded(bytes, size, decode) {
  const out = guarded + GUARD.length;
  const guards = [guarded, out + size + SLACK];
  kernel.bytes.set(bytes, input);
  for (const guard of guards) kernel.bytes.set(GUARD, guard);
  const result = decode(out);
  for (const guard of guards) expect(GUARD.equals(kernel.view(guard, GUARD.length))).toBe(true);
  return { result, output: Buffer.from(kernel.view(out, size)) };
}

const damage = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 3 });

function damaged(bytes, changes) {
  const copy = Buffer.from(bytes);
  for (const [place, byte] of changes) copy[place % copy.length] = byte;
  return copy;
}

describe("codecs", () => {
  const repetitive = fc
    .array(fc.tuple(fc.uint8Array({ maxLength: 90, size: "max" }), fc.nat(12)), { maxLength: 12 })
    .map((parts) => Buffer.concat(parts.flatMap(([bytes, times]) => Array(times).fill(bytes))));
  const unpack = (loop, bytes, size) =>
    decodeGuarded(bytes, size, (out) => kernel.loops[loop](input, bytes.length, out, size));

  test("Snappy gives back what a library packed, and stays in bounds when that is damaged", () => {
    const property = fc.property(repetitive, damage, (bytes, changes) => {
      const packed = snappyCompress(bytes);
      expect(unpack("unpackSnappy", packed, bytes.length)).toEqual({ result: bytes.length, output: bytes });
      expect(unpack("unpackSnappy", damaged(packed, changes), bytes.length).result).toBeLessThanOrEqual(bytes.length);
    });
    check(300, property);
  });

  test("Snappy reads a match whose distance takes four bytes", () => {
    expect(String(unpack("unpackSnappy", Buffer.of(7, 1 << 2, 97, 98, (4 << 2) | 3, 2, 0, 0, 0), 7).output)).toBe(
      "abababa",
    );
  });

  test.for(["unpackSnappy", "unpackLz4"])("%s stays in bounds on any bytes", (loop) => {
    const bytes = fc.array(fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 2, 0x1f, 0xf0, 0xfc, 0xff)), {
      maxLength: 60,
      size: "max",
    });
    const property = fc.property(bytes, fc.nat(400), (packed, size) => {
      expect(unpack(loop, packed, size).result).toBeLessThanOrEqual(size);
    });
    check(2000, property);
  });
});

describe("runs", () => {
  const runs = kernel.create(RunReader);
  function read(bytes, width, count, step) {
    Object.assign(runs, { at: input, end: input + bytes.length, width, left: 0 });
    return decodeGuarded(bytes, 4 * count, (out) => {
      for (let done = 0; done < count; done += step) {
        if (!kernel.loops.readRuns(runs.address, out + 4 * done, Math.min(step, count - done), 2 ** width))
          return false;
      }
      return true;
    });
  }

  test("are read as hyparquet reads them, in steps of any size", () => {
    const run = fc.record({
      isPacked: fc.boolean(),
      count: fc.nat(5),
      bytes: fc.uint8Array({ minLength: 100, maxLength: 100 }),
    });
    const property = fc.property(
      fc.array(run),
      fc.integer({ min: 1, max: 16 }),
      fc.integer({ min: 1, max: 50 }),
      (given, width, step) => {
        const bytes = Uint8Array.from(
          given.flatMap(({ isPacked, count, bytes: [low, high, ...rest] }) => {
            if (isPacked) return [2 * count + 3, ...rest.slice(0, (count + 1) * width)];
            const value = (low + 256 * high) % 2 ** width;
            return [2 * count, value & 255, value >> 8].slice(0, width > 8 ? 3 : 2);
          }),
        );
        const count = given.reduce((total, { isPacked, count }) => total + (isPacked ? 8 * count + 8 : count), 0);
        const expected = new Uint32Array(count);
        readRleBitPackedHybrid({ view: new DataView(bytes.buffer), offset: 0 }, width, expected, bytes.length);
        expect(read(bytes, width, count, step)).toEqual({ result: true, output: Buffer.from(expected.buffer) });
        expect(read(bytes, width, count + 1, step).result).toBe(false);
      },
    );
    check(300, property);
  });

  test("stay in bounds on any bytes", () => {
    const property = fc.property(
      fc.uint8Array({ maxLength: 40, size: "max" }),
      fc.nat(31),
      fc.nat(500),
      (bytes, width, count) => {
        const { result, output } = read(bytes, width, count, 64);
        for (let at = 0; result && at < count; at++) if (output.readUInt32LE(4 * at) >= 2 ** width) return false;
      },
    );
    check(2000, property);
  });
});

describe("texts", () => {
  /** `annotation` is added once the values are written, so that they are stored as they are given. */
  async function textsOf(element, data, annotation = {}) {
    const schema = [
      { name: "root", num_children: 1 },
      { name: "a", repetition_type: "REQUIRED", ...element },
    ];
    const bytes = new ByteWriter();
    const writer = new ParquetWriter({ writer: bytes, schema, statistics: false });
    await writer.write({ columnData: [{ name: "a", data, encoding: "PLAIN" }] });
    Object.assign(schema[1], annotation);
    await writer.finish();
    return (await readRows(new Uint8Array(bytes.getBuffer()))).rows.flat();
  }
  const randomBits = (words) => Uint8Array.from(createHash("shake128", { outputLength: 4 * words }).digest()).buffer;
  const spelt = (value) => (Object.is(value, -0) ? "-0" : String(value));

  test("a double is spelt as JavaScript spells it", async () => {
    const powers = Array.from({ length: 2098 }, (_, at) => 2 ** (at - 1074));
    const decimals = [...new Int32Array(randomBits(20_000))].map((digits, at) => Number(`${digits}e${(at % 40) - 22}`));
    const edges = [0, -0, 1e21, 1e-6, 1e-7, 9999999.99999999, 1e7, 1e23, Number.MAX_VALUE, -Infinity, NaN];
    const doubles = [...new Float64Array(randomBits(80_000)), ...powers, ...decimals, ...edges];
    expect((await textsOf({ type: "DOUBLE" }, doubles)).join()).toBe(doubles.map(spelt).join());
  });

  const halves = [...new Float16Array(Uint16Array.from({ length: 0x7c00 }, (_, bits) => bits).buffer)];
  test.for([
    [32, { type: "FLOAT" }, [...new Float32Array(randomBits(20_000))].filter(Number.isFinite), Math.fround],
    [16, { type: "FIXED_LEN_BYTE_ARRAY", type_length: 2, logical_type: { type: "FLOAT16" } }, halves, Math.f16round],
  ])("a float of %i bits has the fewest digits that read back the same", async ([, element, floats, round]) => {
    const texts = await textsOf(element, floats);
    const wrong = floats.filter((value, at) => {
      const digits = Number(texts[at])
        .toExponential()
        .replace(/e.*|\D/g, "").length;
      return (
        round(Number(texts[at])) !== value || (digits > 1 && round(Number(value.toPrecision(digits - 1))) === value)
      );
    });
    expect(wrong).toEqual([]);
  });

  test("a timestamp is spelt as JavaScript spells it, in any year", async () => {
    const dates = [...new BigInt64Array(randomBits(10_000))].map(
      (bits, at) => new Date(Number(bits >> BigInt(11 + (at % 30)))),
    );
    const texts = await textsOf({ type: "INT64", converted_type: "TIMESTAMP_MILLIS" }, dates);
    expect(texts).toEqual(dates.map((date) => date.toISOString().replace(/\.?0*Z/, "Z")));
  });

  test("a timestamp may have 96 bits", async () => {
    const logical = { type: "TIMESTAMP", unit: "NANOS", isAdjustedToUTC: true };
    const texts = ["0001-01-01T00:00:00.000000001Z", "1969-12-31T23:59:59.5Z", "9999-12-31T23:59:59Z"];
    const stored = texts.map((text) => {
      const ticks = BigInt.asUintN(96, Temporal.Instant.from(text).epochNanoseconds);
      return Buffer.from(ticks.toString(16).padStart(24, "0"), "hex").reverse();
    });
    expect(await textsOf({ type: "FIXED_LEN_BYTE_ARRAY", type_length: 12 }, stored, { logical_type: logical })).toEqual(
      texts,
    );
  });

  test("a string is accepted exactly if it is UTF-8", async () => {
    const byte = fc.constantFrom(
      0x41,
      0x80,
      0x8f,
      0x90,
      0x9f,
      0xa0,
      0xbf,
      0xc1,
      0xc2,
      0xe0,
      0xed,
      0xef,
      0xf0,
      0xf4,
      0xf5,
      0xff,
    );
    const property = fc.asyncProperty(fc.array(byte, { maxLength: 4 }), async (given) => {
      const bytes = Buffer.from(given);
      const reading = textsOf({ type: "BYTE_ARRAY", logical_type: { type: "STRING" } }, [Buffer.from("a"), bytes]);
      if (isUtf8(bytes)) expect(await reading).toEqual(["a", String(bytes)]);
      else await expect(reading).rejects.toThrow(/^t.parquet:2: in this row, column "a": .*not valid UTF-8/);
    });
    await check(400, property);
  });
});

test("blocks of page memory never overlap, and all of it can be used again", () => {
  const memory = new PageMemory(kernel);
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(3000), fc.nat(), fc.nat(2)), { maxLength: 100, size: "max" }),
    (steps) => {
      memory.reset(2 ** 20);
      const blocks = [];
      for (const [size, pick, action] of steps) {
        blocks.push(memory.allocate(size));
        const [block] = action > 0 ? blocks.splice(pick % blocks.length, 1) : [];
        if (action === 1) memory.free(block);
        if (action === 2) blocks.push(memory.shorten(block, Math.min(block.end, block.start + size)));
      }
      blocks.sort((a, b) => a.start - b.start);
      expect(blocks.every((block, at) => at === 0 || blocks[at - 1].end + SLACK <= block.start)).toBe(true);
      for (const block of blocks) memory.free(block);
      const before = kernel.allocate(0);
      expect(memory.allocate(2 ** 20 - SLACK).start).toBeLessThan(before);
    },
  );
  check(100, property);
});

describe("a file with damaged bytes", () => {
  const SQL = `SELECT i, nullif(i % 5, 2)::INT AS small, 'text ' || i AS text, 'é' || i % 3 AS word, i / 7 AS float,
    i % 3 = 0 AS flag, (i * 1.25)::DECIMAL(30, 2) AS decimal, TIME '10:00' + to_seconds(i) AS time, text::BLOB AS blob,
    [i, NULL][:i % 3] AS list, MAP {word: {a: i, b: [text]}} AS map FROM range(40) t(i)`;

  test.for([
    "COMPRESSION uncompressed",
    "COMPRESSION uncompressed, PARQUET_VERSION V2",
    "COMPRESSION snappy",
    "COMPRESSION lz4_raw",
    "COMPRESSION zstd",
  ])("is refused clearly, or gives well-formed rows (%s)", async (options) => {
    const bytes = await parquetOf(SQL, options);
    let refused = 0;
    const property = fc.asyncProperty(damage, async (changes) => {
      const read = await readRows(damaged(bytes, changes)).catch((error) => error);
      if (read instanceof Error) {
        refused++;
        expect(read).toBeInstanceOf(DataError);
        return;
      }
      expect(read.rows).toHaveLength(40);
      expect(read.rows.join()).not.toContain("\ufffd");
      for (const row of read.rows) JSON.parse(row[read.names.indexOf("map")] ?? "null");
    });
    await check(250, property);
    expect(refused).toBeGreaterThan(25);
  });
});

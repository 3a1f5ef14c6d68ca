// The kernel checks no bounds, so its callers must reserve for the worst case. Here they get no more than they ask
// for, with guard bytes behind it. `FUZZ_SEED` and `FUZZ_RUNS` try other cases, and more.
import { Readable } from "node:stream";
import * as fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { WINDOW_BYTES } from "../../src/format/read-buffers.ts";
import { DoubleWritable, join, NullWritable, Text } from "../../src/index.ts";
import { KINDS } from "../../src/join/options.ts";
import { Kernel, Region } from "../../src/kernel/kernel.ts";
import { SLACK } from "../../src/kernel/layout.ts";
import { keyCodec, valueCodec } from "../../src/mapreduce/shuffle/codec.ts";
import { KeyOrder } from "../../src/mapreduce/shuffle/key-order.ts";
import { SortBuffer } from "../../src/mapreduce/shuffle/sort-buffer.ts";
import { collector, lines, STRATEGIES, TINY } from "../join/support.ts";
import { check } from "./seeded.ts";

const GUARD = Buffer.alloc(256, 0xa5);
let guards = [];

beforeEach(() => {
  const { allocate } = Kernel.prototype;
  Kernel.prototype.allocate = function (size) {
    const address = allocate.call(this, size + SLACK + GUARD.length);
    this.bytes.set(GUARD, address + size + SLACK);
    guards.push({
      kernel: this,
      at: address + size + SLACK,
      owner: new Error(`a buffer of ${size} bytes was overrun`),
    });
    return address;
  };
  // A region's first size and its doubling would hide a formula that asks for too little.
  const { ensure } = Region.prototype;
  const trimmed = new WeakSet();
  Region.prototype.ensure = function (size, kept = 0) {
    // A reader's window is used to its full size, without asking.
    if (!trimmed.has(this) && this.size >= WINDOW_BYTES) return ensure.call(this, size, kept);
    if (trimmed.has(this) && size <= this.size) return;
    trimmed.add(this);
    const old = this.address;
    [this.size, this.address] = [size, this.kernel.allocate(size)];
    this.kernel.bytes.copyWithin(this.address, old, old + kept);
  };
  return () => {
    Kernel.prototype.allocate = allocate;
    Region.prototype.ensure = ensure;
  };
});

/** An overrun comes before whatever it made `run` throw. Its stack shows who asked for the buffer. */
async function guarded(run) {
  guards = [];
  const [result] = await Promise.allSettled([run()]);
  const broken = guards.find(({ kernel, at }) => !kernel.view(at, GUARD.length).equals(GUARD));
  if (broken) throw broken.owner;
  if (result.status === "rejected") throw result.reason;
  expect(guards).not.toHaveLength(0);
}

const some = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength, size: "max" });
const maybe = (value) => fc.option(value, { nil: undefined, freq: 2 });
const flag = fc.boolean();

/** Each makes a field, as a file has it, that grows in its own way. */
const FIELDS = [
  // Three times as long in NFC, twice as long, and longer in lower case.
  ...["\u{1d160}", "\u0344", "İ", "Ⱥ"].map((char) => (size) => char.repeat(size)),
  (size) => `a${'"'.repeat(4 * size)}`,
  (size) => `"${'""\u{1d160}'.repeat(size)}"`,
  // The output's delimiter may be this.
  (size) => ";".repeat(size),
  (size) => "7".repeat(size),
  (size) => `-.${size}e-99999999`,
  (size) => String(size % 10),
  () => "",
];

/** Few sorts of field to a case, since a mixture would leave room to spare. */
const tables = fc
  .tuple(some(fc.constantFrom(...FIELDS), 1, 2), fc.constantFrom(1, 3, 300), fc.constantFrom(1, 2, 3, 40))
  .chain(([makers, longest, width]) => {
    const field = fc
      .tuple(fc.constantFrom(...makers), fc.constantFrom(1, longest, longest + 1))
      .map(([make, size]) => make(size));
    // A short row is padded.
    const row = some(field, 1, Math.min(3, width)).map((fields) => fields.join());
    const header = Array.from({ length: width }, (_, at) => `c${at}`).join();
    const side = fc
      .tuple(some(row, 1, 4), fc.constantFrom(1, 4, longest > 3 ? 8 : 60))
      .map(([rows, count]) => `${header}\n${lines(count, (at) => rows[at % rows.length])}`);
    return fc.record({ width: fc.constant(width), sides: fc.tuple(side, side) });
  });

/** Places in a list, often the same one many times over. */
const picks = fc.oneof(
  some(fc.nat(99), 1, 6),
  fc.tuple(fc.nat(99), fc.constantFrom(2, 30)).map(([pick, count]) => Array(count).fill(pick)),
);

const calls = fc.record({
  kind: fc.constantFrom(...KINDS),
  keys: fc.oneof(fc.constant([0]), picks),
  selected: maybe(picks),
  sideOutputs: fc.subarray(["unmatchedLeft", "unmatchedRight"]),
  options: fc.record({
    strategy: fc.constantFrom(...STRATEGIES),
    order: maybe(fc.constantFrom("left", "key")),
    sizes: fc.constantFrom(TINY, { ...TINY, split: 50_000, table: 500_000 }),
    outputDelimiter: maybe(fc.constant(";")),
    indicator: maybe(fc.constant("from")),
    maxRows: maybe(fc.constant(1e9)),
    ignoreCase: flag,
    numeric: flag,
    matchEmpty: flag,
    crlf: flag,
  }),
});

function optionsOf(width, { kind, keys, selected, options }) {
  const columns = { semi: width, anti: width, cross: 2 * width }[kind] ?? Math.max(width, 2 * width - keys.length);
  const select = selected?.map((pick) => 1 + (pick % columns));
  const common = { ...options, [kind]: true, select, delimiter: ",", padRows: true, threads: 1, memory: "64M" };
  if (kind !== "cross") return { ...common, on: keys.map((pick) => `c${pick % width}`) };
  return { ...common, order: options.order && "left" };
}

function guardedJoin({ width, sides }, call) {
  const outputs = Object.fromEntries(["output", ...call.sideOutputs].map((name) => [name, collector()]));
  const [left, right] = sides.map((text) => Readable.from([text]));
  return guarded(() => join(left, right, { ...optionsOf(width, call), ...outputs }));
}

test("a join stays within the room that it reserves", () => check(200, fc.property(tables, calls, guardedJoin)));

// Being a byte short for each row shows only once there are enough rows to use up the slack.
test.for([1, 30])("so does one of many one-digit rows, with a key of %i parts", async (parts) => {
  const sides = ["c0\n1\n", `c0\n${lines(3000, (at) => at % 10)}`];
  for (const numeric of [false, true]) {
    const options = { strategy: "hash", numeric };
    await guardedJoin({ width: 1, sides }, { kind: "semi", keys: Array(parts).fill(0), sideOutputs: [], options });
  }
});

/** Each makes a row that grows in its own way: as it is scanned, or as it is written. */
const JSON_ROWS = [
  () => "{}",
  (size) => `{${'"":1,'.repeat(size)}"":1}`,
  (size) => `{"k":${"[".repeat(size)}`,
  (size) => `{"k":"${"\\u0001".repeat(size)}"}`,
  (size) => `{"a":{"b":{"c":"${"x".repeat(size)}"}},"k":1}`,
  (size) => `{"${"n".repeat(size)}":1}`,
  (size) => `{${Array.from({ length: size }, (_, at) => `"${at}":0`)}}`,
];

test("so does a join of JSON Lines", () => {
  const row = fc.tuple(fc.constantFrom(...JSON_ROWS), fc.constantFrom(1, 700)).map(([make, size]) => make(size));
  const cases = fc.record({ rows: some(row, 1, 2), count: fc.constantFrom(1, 200), selects: flag, isTiny: flag });
  async function run({ rows, count, selects, isTiny }) {
    const text = `{"k":1,"a":{"b":{"c":1}}}\n${lines(count, (at) => rows[at % rows.length])}`;
    const options = { on: "k", left: true, threads: 1, output: collector(), badRows: collector() };
    if (selects) options.select = "a,a.b,a.b.c";
    if (isTiny) options.sizes = TINY;
    await guarded(() => join(Readable.from([text]), Readable.from(["k\n1\n"]), options));
  }
  return check(60, fc.asyncProperty(cases, run));
});

test("a sort buffer stays within the room that it reserves", async () => {
  // Around the sizes that take a byte more to write, and beyond a batch.
  const size = fc.constantFrom(0, 1, 127, 128, 16_384, 40_000);
  const burst = fc.record({
    count: fc.constantFrom(1, 30, 1500),
    distinct: fc.constantFrom(1, 7, 1500),
    key: size,
    value: size,
    drains: maybe(flag),
  });
  const property = fc.property(
    fc.constantFrom(Text, DoubleWritable),
    fc.constantFrom(Text, NullWritable),
    fc.constantFrom(100, 20_000, 200_000),
    fc.constantFrom(1, 3, 500),
    some(burst, 1, 4),
    (Key, Value, capacity, partitions, bursts) =>
      guarded(async () => {
        const buffer = new SortBuffer(
          new Kernel(),
          capacity,
          new KeyOrder(keyCodec(Key)),
          valueCodec(Value),
          partitions,
        );
        let left = 0;
        for (const { count, distinct, key, value, drains } of bursts) {
          const item = Value === Text ? new Text("v".repeat(value)) : NullWritable.get();
          for (let at = 0; at < Math.min(count, 200_000 / (key + value)); at++, left++) {
            const number = at % distinct;
            buffer.add(new Key(Key === Text ? String(number || "").padStart(key, "k") : number), item, at % partitions);
            if (buffer.fullness >= 1) left -= buffer.drain(true).records;
          }
          if (drains !== undefined) left -= buffer.drain(drains).records;
        }
        expect(buffer.drain(true).records).toBe(left);
      }),
  );
  await check(150, property);
});

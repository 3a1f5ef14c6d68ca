import { expect, test } from "vitest";
import { Collector, Sums } from "#kernel-binary";
import { KeyList } from "../../src/join/exec/key-list.ts";
import { Kernel, sizedTexts } from "../../src/kernel/kernel.ts";

test("a struct keeps its fields apart, and stays valid when memory grows", () => {
  const kernel = new Kernel();
  const collector = kernel.create(Collector, { valuesUsed: 7, valuesDiffer: true, seed: 2 ** 32 - 1 });
  kernel.allocate(2 * kernel.bytes.length);
  const { keys, valuesUsed, valuesDiffer, slots, seed } = collector;
  expect([keys, valuesUsed, valuesDiffer, slots, seed]).toEqual([0, 7, true, 0, 2 ** 32 - 1]);
});

test("TypeScript reads the fields that the kernel writes", () => {
  const kernel = new Kernel();
  const [sums, list] = [kernel.create(Sums), new KeyList(kernel, 1)];
  const key = kernel.store(sizedTexts([Buffer.from("k")]));
  kernel.loops.countPairsOfKey(sums.address, list.state.address, key, 100_000, 200_000);
  expect([sums.pairs, sums.multipliedKeys, sums.unwrittenRows]).toEqual([2e10, 1, 0]);
  expect(list.take()).toEqual([[expect.any(Number), "k", 100_000, 200_000]]);
});

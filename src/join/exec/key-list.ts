import { RankedKey, TopKeys } from "#kernel-binary";
import { LONGEST_REPORTED_KEY } from "../../kernel/join-layout.ts";
import type { Kernel } from "../../kernel/kernel.ts";

export const RANKED_KEY_BYTES = RankedKey.BYTES + LONGEST_REPORTED_KEY;
const HIGHEST_RANK = 2 ** 32 - 1;

/** `key` is its bytes as Latin-1. The counts are its rows on the probe side, and on the build side. */
type ListedKey = [rank: number, key: string, probes: number, partners: number];

/** The top-K keys that the kernel collects: those with the lowest ranks. */
export class KeyList {
  readonly state: TopKeys;
  private readonly kernel: Kernel;

  constructor(kernel: Kernel, capacity: number) {
    this.kernel = kernel;
    const keys = kernel.allocate(capacity * RANKED_KEY_BYTES);
    const heap = kernel.allocate(4 * capacity);
    this.state = kernel.create(TopKeys, { capacity, keys, heap, highestRank: HIGHEST_RANK });
  }

  /** Seeds the random ranks of sampled keys, so that they do not depend on what the thread ran before. */
  reseed(seed: number): void {
    const mixed = Math.imul(seed + 1, 0x85ebca6b);
    this.state.nextRank = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  }

  /** Empties the list, and returns its keys in no particular order. */
  take(): ListedKey[] {
    const { kernel, state } = this;
    const keys = Array.from({ length: state.count }, (_, at): ListedKey => {
      const { address, rank, keySize, probes, partners } = new RankedKey(kernel, state.keys + at * RANKED_KEY_BYTES);
      const start = address + RankedKey.BYTES;
      return [rank, kernel.bytes.toString("latin1", start, start + keySize), probes, partners];
    });
    state.count = 0;
    state.highestRank = HIGHEST_RANK;
    return keys;
  }
}

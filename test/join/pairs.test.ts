// Pairs of public files, with the number of rows that each kind of join must give.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { joinRows } from "../../dist/index.js";
import { DATA, hasData } from "../support/files.ts";
import { STRATEGIES } from "./support.ts";

test.skipIf(!hasData).for(STRATEGIES)(
  "public pairs of files give the known numbers of rows by %s",
  async (strategy) => {
    const pairs = JSON.parse(readFileSync(join(DATA, "expected.json"), "utf8"));
    expect(pairs).not.toHaveLength(0);
    for (const { name, left, right, leftOn, rightOn, flags, rows } of pairs) {
      for (const [kind, expected] of Object.entries(rows)) {
        const options = { ...flags, leftOn, rightOn, strategy, [kind]: true };
        let count = 0;
        for await (const _ of joinRows(join(DATA, left), join(DATA, right), options)) count++;
        expect(count, `${name}, ${kind}`).toBe(expected);
      }
    }
  },
);

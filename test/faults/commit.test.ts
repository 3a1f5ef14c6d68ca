// Faults in the moment that a folder is put in place. Jobs and joins share that code.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { execute } from "../support/command.ts";
import { readFolder } from "../support/files.ts";
import { commandOf, expectRefusal, expectSuccess, PROGRAMS, ROWS, site } from "./support.ts";

async function commitWith(MISHAP) {
  const folder = site();
  const [node, ...args] = commandOf(PROGRAMS.join());
  return [
    folder,
    await execute(folder, [node, "-r", join(import.meta.dirname, "at-commit.cjs"), ...args], { env: { MISHAP } }),
  ];
}

test("a rename that fails puts the earlier output back", async () => {
  expectRefusal(...(await commitWith("ENOSPC")), /the disk is full/);
});

test("another run's output is left whole", async () => {
  expectRefusal(...(await commitWith("rival")), /another run wrote it meanwhile/);
});

test.for(["SIGINT", "SIGTERM"])("%s lets the commit finish", async (signal) => {
  const [folder, { stderr }] = await commitWith(signal);
  // Whether the process hears of the signal before it ends is a matter of chance.
  expectSuccess(folder, { code: 0, stderr });
});

test("SIGKILL leaves both outputs whole, under hidden names", async () => {
  const [folder] = await commitWith("SIGKILL");
  const outputs = readdirSync(folder).filter((name) => name.includes("out"));
  expect(outputs.map((name) => name[0])).toEqual([".", "."]);
  const rows = outputs.map((name) => readFolder(folder, name)["part-r-00000"].split("\n").length - 1);
  expect(rows.sort()).toEqual([1, ROWS + 1]);
});

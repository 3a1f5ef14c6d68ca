import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Board } from "../../src/runner/local/board.ts";
import { Lane } from "../../src/runner/local/lane.ts";
import { OrderedWriter } from "../../src/runner/local/ordered-writer.ts";
import { SharedTrail } from "../../src/runner/local/shared-trail.ts";
import { scratch } from "../support/files.ts";

const TASKS = 10;

function setUp(lanes) {
  const tempDir = scratch({});
  const path = join(tempDir, "out");
  const fd = openSync(path, "w");
  onTestFinished(() => closeSync(fd));
  const target = [{ output: "main", name: path, fd, seekable: true }];
  const board = Board.create(lanes);
  board.beginStage();
  const writers = Array.from({ length: lanes }, (_, lane) => new OrderedWriter(target, undefined, board, lane));
  return { board, writers, target, tempDir, written: () => readFileSync(path, "utf8") };
}

test("a lane goes on before its turn, and its bytes still land in their place", async () => {
  const { board, writers, written } = setUp(2);
  const [slow, quick] = writers;
  expect([board.claim(0, TASKS), board.claim(1, TASKS)]).toEqual([0, 1]);
  const bytes = Buffer.from("one ");
  await quick.write(1, "main", bytes, true);
  bytes.fill("x");
  expect([board.claim(1, TASKS), written()]).toEqual([2, ""]);

  await slow.write(0, "main", Buffer.from("zero "), true);
  expect(board.claim(0, TASKS)).toBe(3);
  await slow.write(3, "main", Buffer.from("three"), true);
  expect(written()).toBe("zero ");

  await quick.write(2, "main", Buffer.from("two "), true);
  await slow.flush();
  expect(written()).toBe("zero one two three");
});

test("a lane leaves the file to one that is writing, and passes its turn meanwhile", async () => {
  const { board, writers, written } = setUp(2);
  board.claim(0, TASKS);
  board.claim(1, TASKS);
  await writers[1].write(1, "main", Buffer.from("one"), true);
  await writers[0].write(0, "main", Buffer.from("zero "), true);
  board.whileWriting(() => writers[1].catchUp());
  expect([written(), board.isTurnOf(2)]).toEqual(["zero ", true]);
  writers[1].catchUp();
  expect(written()).toBe("zero one");
});

test("a lane that fails while it owes a write holds up no earlier task", async () => {
  const { board, target, tempDir } = setUp(3);
  board.claim(0, TASKS);
  const stage = {
    async run(task) {
      if (task.number > 1) throw new Error("a later task fails");
      await task.write("main", Buffer.from("one"), true);
      board.claim(2, TASKS);
    },
  };
  const schedule = { files: [], splitBytes: 1, recordLimit: { bytes: 100, option: "" }, kernelBytes: 0, stages: [] };
  const lane = new Lane({ number: 1, schedule, target, tempDir }, { stage: () => stage }, board, new SharedTrail());
  const { failure } = await lane.runStage({ name: "reduce", tasks: TASKS, runs: {} });
  expect(failure.task).toBe(3);
  board.claim(0, TASKS);
  expect(await Promise.race([board.turnOf(2), setTimeout(1000, "still waiting", { ref: false })])).toBeUndefined();
});

import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { OrderedWriter } from "../../src/runner/local/ordered-writer.ts";
import { SharedPosition } from "../../src/runner/local/shared-position.ts";
import { SharedTaskState } from "../../src/runner/local/shared-task-state.ts";
import { TaskThread } from "../../src/runner/local/task-thread.ts";
import { scratch } from "../support/files.ts";

const TASKS = 10;

function setUp(threads) {
  const tempDir = scratch({});
  const path = join(tempDir, "out");
  const fd = openSync(path, "w");
  onTestFinished(() => closeSync(fd));
  const target = [{ output: "main", name: path, fd, seekable: true }];
  const state = SharedTaskState.create(threads);
  state.beginStage();
  const writers = Array.from({ length: threads }, (_, thread) => new OrderedWriter(target, undefined, state, thread));
  return { state, writers, target, tempDir, written: () => readFileSync(path, "utf8") };
}

test("a thread goes on before its turn, and its bytes still land in their place", async () => {
  const { state, writers, written } = setUp(2);
  const [slow, quick] = writers;
  expect([state.claim(0, TASKS), state.claim(1, TASKS)]).toEqual([0, 1]);
  const bytes = Buffer.from("one ");
  await quick.write(1, "main", bytes, true);
  bytes.fill("x");
  expect([state.claim(1, TASKS), written()]).toEqual([2, ""]);

  await slow.write(0, "main", Buffer.from("zero "), true);
  expect(state.claim(0, TASKS)).toBe(3);
  await slow.write(3, "main", Buffer.from("three"), true);
  expect(written()).toBe("zero ");

  await quick.write(2, "main", Buffer.from("two "), true);
  await slow.flush();
  expect(written()).toBe("zero one two three");
});

test("a thread leaves the file to one that is writing, and passes its turn meanwhile", async () => {
  const { state, writers, written } = setUp(2);
  state.claim(0, TASKS);
  state.claim(1, TASKS);
  await writers[1].write(1, "main", Buffer.from("one"), true);
  await writers[0].write(0, "main", Buffer.from("zero "), true);
  state.whileWriting(() => writers[1].tryDeferredWrite());
  expect([written(), state.isTurnOf(2)]).toEqual(["zero ", true]);
  writers[1].tryDeferredWrite();
  expect(written()).toBe("zero one");
});

test("a thread that fails while it owes a write holds up no earlier task", async () => {
  const { state, target, tempDir } = setUp(3);
  state.claim(0, TASKS);
  const stage = {
    async run(task) {
      if (task.number > 1) throw new Error("a later task fails");
      await task.write("main", Buffer.from("one"), true);
      state.claim(2, TASKS);
    },
  };
  const schedule = { files: [], splitBytes: 1, recordLimit: { bytes: 100, option: "" }, kernelBytes: 0, stages: [] };
  const thread = new TaskThread(
    { number: 1, schedule, target, tempDir },
    { stage: () => stage },
    state,
    new SharedPosition(),
  );
  const { failure } = await thread.runStage({ name: "reduce", tasks: TASKS, channels: [], runs: [] });
  expect(failure.task).toBe(3);
  state.claim(0, TASKS);
  expect(await Promise.race([state.turnOf(2), setTimeout(1000, "still waiting", { ref: false })])).toBeUndefined();
});

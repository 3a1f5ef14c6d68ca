// However a call of the library ends, it settles and leaves nothing behind.
import { readdirSync } from "node:fs";
import { join as joinPath } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { describe, expect, test } from "vitest";
import { FileInputFormat, FileOutputFormat, Job, join, joinRows, loadJob, Mapper } from "../../dist/index.js";
import { execute, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { collector, lines } from "./support.ts";

const MANY = `id\n${lines(50_000, String)}`;
const ENTRY = JSON.stringify(new URL("../../dist/index.js", import.meta.url));
const stream = (text = "id\n1\n") => Readable.from([text]);
const reason = new Error("enough");

describe.for([1, 2])("joinRows() on %i threads", (threads) => {
  /** Runs `ending` in a process of its own. `busy()` counts the join's threads and unfinished outputs. */
  async function run(ending) {
    const script = `import { createReadStream, readdirSync } from "node:fs";
      import { joinRows } from ${ENTRY};
      let workers = 0;
      process.on("worker", (worker) => worker.on("exit", () => workers--) && workers++);
      const busy = () => workers + readdirSync(".").filter((name) => name.startsWith(".")).length;
      const options = { on: "id", stats: "stats", threads: ${threads}, sizes: { split: 5000 } };
      const start = () => joinRows(createReadStream("in"), "in", options);
      ${ending}`;
    const folder = scratch({ in: MANY, "run.mjs": script });
    const { code, stdout, stderr } = await execute(folder, [process.execPath, "--expose-gc", "run.mjs"]);
    expect([code, stderr, readdirSync(folder)]).toEqual([0, "", ["in", "run.mjs"]]);
    return stdout;
  }

  test.for([
    ["never iterated", "start();"],
    ["iterated once", "globalThis.rows = start(); await rows.next();"],
    ["iterated once, twelve times over", "for (let at = 0; at < 12; at++) await (globalThis[at] = start()).next();"],
  ])("lets the process end if it is %s", async ([, ending]) => {
    expect(await run(ending)).toBe("");
  });

  test.for([
    ["broken out of", "for await (const row of start()) break;"],
    ["thrown in", "try { for await (const row of start()) throw row; } catch {}"],
    ["given an error", "const rows = start(); await rows.next(); await rows.throw(new Error()).catch(() => {});"],
    ["disposed of", "{ await using rows = start(); await rows.next(); }"],
    [
      "garbage",
      `await (async () => void (await start().next()))();
      for (let tries = 0; busy() && tries < 500; tries++) await new Promise((resolve) => setTimeout(resolve, 20, gc()));`,
    ],
  ])("frees its files and threads once it is %s", async ([, ending]) => {
    expect(await run(`${ending}\nconsole.log(busy());`)).toBe("0\n");
  });

  test("goes on after a pause, and keeps the process alive until its last row", async () => {
    const ending = `delete options.stats;
      let count = 0;
      for await (const row of start()) if (count++ % 20000 === 0) await new Promise((resolve) => setTimeout(resolve, 50));
      console.log(count);`;
    expect(await run(ending)).toBe("50000\n");
  });
});

test.for([false, true])("disposing of rows destroys their streams, with a pending next: %s", async (isPending) => {
  const [input, unmatchedLeft] = [new PassThrough(), new PassThrough()];
  const rows = joinRows(input, stream(), { on: "id", unmatchedLeft });
  const pending = isPending && rows.next();
  await new Promise((resolve) => setTimeout(resolve, 20));
  await rows[Symbol.asyncDispose]();
  expect([input.destroyed, unmatchedLeft.destroyed]).toEqual([true, true]);
  expect(await (pending || rows.next())).toEqual({ done: true, value: undefined });
});

describe("an abort settles", () => {
  describe.for(["write", "final"])("a join whose stream is stuck in %s", (step) => {
    test.for(["output", "unmatchedLeft", "badRows", "stats", "report"])("as %s", async (name) => {
      const control = new AbortController();
      const stuck = new Writable({
        write: (_chunk, _encoding, done) => done(),
        [step]: () => void setTimeout(() => control.abort(reason), 20),
      });
      const folder = scratch();
      const options = { on: "id", output: joinPath(folder, "out"), [name]: stuck, signal: control.signal };
      await expect(join(stream(), stream(), options)).rejects.toBe(reason);
      expect([stuck.destroyed, readdirSync(folder)]).toEqual([true, []]);
    });
  });

  test("a join of an endless input that never waits", async () => {
    async function* endless() {
      for (;;) yield "1\n";
    }
    const options = { on: 1, output: collector(), signal: AbortSignal.timeout(50) };
    await expect(join(endless(), stream(), options)).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("every call whose signal has already aborted", async () => {
    const signal = AbortSignal.abort(reason);
    const [input, folder] = [new PassThrough(), scratch({ in: "a\n" })];
    await expect(join(input, stream(), { on: "id", output: collector(), signal })).rejects.toBe(reason);
    await expect(joinRows(new PassThrough(), stream(), { on: "id", signal }).next()).rejects.toBe(reason);
    const job = await loadJob(WORD_COUNT, [joinPath(folder, "in"), joinPath(folder, "out")]);
    await expect(job.waitForCompletion({ signal })).rejects.toBe(reason);
    expect([input.destroyed, readdirSync(folder)]).toEqual([true, ["in"]]);
  });

  test("an inline job whose mapper waits forever", async () => {
    const [control, folder] = [new AbortController(), scratch({ in: "a\n" })];
    class Stuck extends Mapper {
      map() {
        return new Promise(() => control.abort(reason));
      }
    }
    const job = Job.getInstance().setMapperClass(Stuck).setNumReduceTasks(0);
    FileInputFormat.addInputPath(job, joinPath(folder, "in"));
    FileOutputFormat.setOutputPath(job, joinPath(folder, "out"));
    await expect(job.waitForCompletion({ signal: control.signal })).rejects.toBe(reason);
    expect(readdirSync(folder)).toEqual(["in"]);
  });
});

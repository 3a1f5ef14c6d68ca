import { once } from "node:events";
import { createReadStream, createWriteStream, readdirSync } from "node:fs";
import { join as joinPath } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { DataError, EnvironmentError, join, joinRows, UnmatchedError, UsageError } from "../../dist/index.js";
import { execute } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { collector, joined, lines, TINY } from "./support.ts";

const [L, R] = ["id,a\n1,é\n2,y\n", "id,b\n1,p\n"];
const MANY = `id\n${lines(100_000, String)}`;
const ENTRY = JSON.stringify(new URL("../../dist/index.js", import.meta.url));
const stream = (text) => Readable.from([text]);
const missing = () => joinPath(scratch(), "no/file");

async function all(rows) {
  const list = [];
  for await (const row of rows) list.push(row.toArray());
  return list;
}

describe("join()", () => {
  test("reads streams cut anywhere, and ends the one that it writes", async () => {
    const output = collector();
    const bytes = Readable.from([...Buffer.from(L)].map((byte) => Uint8Array.of(byte)));
    const account = await join(bytes, new Blob([R]).stream(), { on: "id", output });
    expect([output.text, output.writableFinished]).toEqual(["id,a,b\n1,é,p\n", true]);
    expect(account).toMatchObject({ outputRows: 1, left: { rows: 2, matched: 1, unmatched: 1 } });
  });

  test.for(["utf-16le", "utf-16be", "utf-16", "utf-32le", "gb18030", "cesu8"])(
    "reads %s cut anywhere, U+FFFD included",
    async (leftEncoding) => {
      const output = collector();
      const bytes = [...iconv.encode("id,a\n1,😀\ufffd東\n", leftEncoding)].map((byte) => Uint8Array.of(byte));
      await join(Readable.from(bytes), stream(R), { on: "id", leftEncoding, output });
      expect(output.text).toBe("id,a,b\n1,😀\ufffd東,p\n");
    },
  );

  test.for(["utf8", "latin1"])("reads strings that are cut within a character, under %s", async (leftEncoding) => {
    const output = collector();
    await join(Readable.from("id,a\n1,😀\n".split("")), stream(R), { on: "id", leftEncoding, output });
    expect(output.text).toBe("id,a,b\n1,😀,p\n");
  });

  test.for(["", "x"])("reads one very long string whole, shifted by %j", async (shift) => {
    const [output, text] = [collector(), shift + "😀".repeat(200_000)];
    await join(stream(`id,a\n1,${text}\n`), stream(R), { on: "id", output });
    expect(output.text === `id,a,b\n1,${text},p\n`).toBe(true);
  });

  test("names the line of a bad byte, wherever it lies among plain rows", async () => {
    const rows = `id,a\n${lines(100, (row) => `${row},${"x".repeat(150)}`)}`;
    const start = rows.indexOf("\n80,") + "\n80,".length;
    for (let at = start; at < start + 150; at += 7) {
      const left = Buffer.from(rows).fill(0xe9, at, at + 1);
      await expect(joined(left, R, { on: "id" })).rejects.toMatchObject({ line: 82 });
    }
  });

  test("lets a stream keep what it is given, beside one that gives its buffers back", async () => {
    const unmatchedLeft = collector();
    const even = `id\n${lines(50_000, (row) => 2 * row)}`;
    const options = { on: "id", unmatchedLeft, threads: 2, sizes: { split: 20_000 } };
    const rows = await all(joinRows(stream(MANY), stream(even), options));
    expect(`id\n${rows.join("\n")}\n` === even).toBe(true);
    expect(unmatchedLeft.text === `id\n${lines(50_000, (row) => 2 * row + 1)}`).toBe(true);
  });

  test("lets a replaced process.stdout.write keep what it is given", async () => {
    const script = `import { join } from ${ENTRY};
      const chunks = [];
      process.stdout.write = (chunk, done) => done(void chunks.push(chunk));
      await join("in", "in", { on: "id", output: "-", sizes: { split: 20_000 } });
      delete process.stdout.write;
      process.stdout.write(Buffer.concat(chunks));`;
    const { stdout } = await execute(scratch({ in: MANY, "run.mjs": script }), [process.execPath, "run.mjs"]);
    expect(stdout === MANY).toBe(true);
  });

  test.for([1, 2])("rejects at a closed standard output on %i threads, and leaves no file", async (threads) => {
    const script = `import { join } from ${ENTRY};
      const options = { on: "id", output: "-", unmatchedLeft: "lone", threads: ${threads}, sizes: { split: 20_000 } };
      await join("in", "in", options).catch((error) => console.error(error.message));`;
    const folder = scratch({ in: MANY, "run.mjs": script });
    const result = await execute(folder, [process.execPath, "run.mjs"], { onStart: (child) => child.stdout.destroy() });
    expect(result).toMatchObject({ code: 0, stderr: "cannot write standard output: the reader closed the pipe\n" });
    expect(readdirSync(folder)).toEqual(["in", "run.mjs"]);
  });

  test("reads UTF-7 cut anywhere", async () => {
    const output = collector();
    const bytes = [...iconv.encode("id,a\n1,😀😀😀😀\n", "utf-7")].map((byte) => Uint8Array.of(byte));
    await join(Readable.from(bytes), stream(R), { on: "id", leftEncoding: "utf-7", output });
    expect(output.text).toBe("id,a,b\n1,😀😀😀😀,p\n");
  });

  test.for(["\ud83d\n4,z\n", "\ude00\n", "\ud83d"])("refuses the half character in %j", async (end) => {
    const left = stream(`id,a\n1,😀\ufffd\n2,${end}`);
    await expect(join(left, stream(R), { on: "id", output: collector() })).rejects.toMatchObject({ line: 3 });
  });

  test("leaves no thread behind when it fails before its tasks", async () => {
    const input = joinPath(scratch({ "in.csv": L }), "in.csv");
    const started = once(process, "worker").then(([worker]) => once(worker, "exit"));
    await expect(join(input, input, { on: "typo", threads: 2, sizes: TINY, dryRun: true })).rejects.toThrow(UsageError);
    expect(await started).toEqual([expect.any(Number)]);
  });

  test("writes no more until a stream has taken what it was given", async () => {
    const backlogs = [];
    const output = new Writable({
      write: (chunk, _encoding, done) =>
        setImmediate(() => done(void backlogs.push(output.writableLength - chunk.length))),
    });
    await join(stream(MANY), stream(MANY), { on: "id", output, threads: 2, sizes: { output: 5000, split: 50_000 } });
    expect(backlogs.length).toBeGreaterThan(50);
    expect(new Set(backlogs)).toEqual(new Set([0]));
  });

  test("reports each stage from start to end", async () => {
    const reports = [];
    await joined(L, R, { on: "id", strategy: "hash", onProgress: (progress) => reports.push(progress) });
    expect(reports.at(0)).toMatchObject({ stage: "map", done: 0, total: 2 });
    expect(reports.at(-1)).toMatchObject({ stage: "reduce", done: 1, total: 1 });
  });

  test.for([
    [UsageError, L, { on: "id", ignorecase: true }, { message: expect.stringContaining('no option "ignorecase"') }],
    [DataError, `${L}3\n`, { on: "id", sizes: { split: 3 }, threads: 2 }, { line: 4 }],
    [UnmatchedError, L, { on: "id", failOnUnmatched: true }, { account: { left: { unmatched: 1 } } }],
  ])("throws a typed error (%#)", async ([type, left, options, facts]) => {
    const error = await joined(left, R, options).catch((error) => error);
    expect(error).toBeInstanceOf(type);
    expect(error).toMatchObject(facts);
  });

  test("rejects when a stream fails, however early", async () => {
    const reading = join(createReadStream(missing()), stream(R), { on: "id", output: collector() });
    await expect(reading).rejects.toThrow(EnvironmentError);
    const writing = join(stream(L), stream(R), { on: "id", output: createWriteStream(missing()) });
    await expect(writing).rejects.toThrow("cannot write the output stream: no such file");
  });

  test.for([
    ["a wrong call", { on: "id", order: "none" }],
    ["a failed input", { on: "id" }],
  ])("leaves no stream open after %s", async ([, options]) => {
    const [endless, output] = [new PassThrough(), new PassThrough()];
    await expect(join(endless, missing(), { ...options, output })).rejects.toThrow();
    expect([endless.destroyed, output.destroyed]).toEqual([true, true]);
  });
});

describe("an AbortSignal", () => {
  const reason = new Error("enough");

  test.for([1, 2])("stops a join on %i threads whose stream is never read, and leaves no file", async (threads) => {
    const [folder, control, output] = [scratch(), new AbortController(), new PassThrough()];
    const options = { cross: true, output, stats: joinPath(folder, "stats"), threads, sizes: { split: 1000 } };
    const running = join(stream(MANY), stream(MANY), { ...options, signal: control.signal });
    await once(output, "readable");
    control.abort(reason);
    await expect(running).rejects.toBe(reason);
    expect([output.destroyed, readdirSync(folder)]).toEqual([true, []]);
  });

  test("stops the wait for an input", async () => {
    const control = new AbortController();
    const silent = new Readable({ read: () => control.abort(reason) });
    await expect(join(silent, stream(R), { on: "id", output: collector(), signal: control.signal })).rejects.toBe(
      reason,
    );
  });

  test("stops a loop over rows", async () => {
    const control = new AbortController();
    const rows = joinRows(stream(MANY), stream(MANY), { cross: true, signal: control.signal });
    await rows.next();
    control.abort(reason);
    await expect(all(rows)).rejects.toBe(reason);
  });
});

describe("joinRows()", () => {
  test("gives rows by name, and then the account", async () => {
    const rows = joinRows(stream(L), stream(R), { on: "id", left: true, bom: true });
    const values = [];
    for await (const row of rows) values.push(row.get("a") + row.get("b"));
    expect([values, rows.account.outputRows]).toEqual([["ép", "y"], 2]);
  });

  test("gives rows that look like blank lines or hold line breaks", async () => {
    const left = stream('id,a,b\n1,,\n1, , \n1,"\r\n",""""\n');
    const rows = await all(joinRows(left, stream("id\n1\n"), { on: "id", select: "a,b", sizes: TINY }));
    expect(rows.map((row) => row.join("|"))).toEqual(["|", " | ", '\r\n|"']);
  });

  test("makes rows only as they are asked for, and stops with the loop", async () => {
    const folder = scratch();
    const rows = joinRows(stream(MANY), stream(MANY), { cross: true, stats: joinPath(folder, "stats") });
    for await (const row of rows) if (row.get(0) === "1") break;
    expect([rows.account, readdirSync(folder)]).toEqual([undefined, []]);
  });

  test("lets go of the rows that it has given", async () => {
    const rows = joinRows(stream(MANY), stream(`id\n${lines(20, () => "x".repeat(500))}`), {
      cross: true,
      memory: "32M",
      onNote() {},
    });
    const held = () => {
      globalThis.gc();
      return process.memoryUsage().arrayBuffers;
    };
    await rows.next();
    const before = held();
    const TAKEN = 200_000;
    for (let row = 0; row < TAKEN; row++) await rows.next();
    const growth = held() - before;
    await rows.return();
    expect(growth).toBeLessThan((TAKEN * 500) / 4);
  });

  test("throws from the loop, even for a stream that failed before it began", async () => {
    const input = createReadStream(missing());
    const rows = joinRows(input, stream(R), { on: "id" });
    await new Promise((closed) => input.on("close", closed));
    await expect(all(rows)).rejects.toThrow(EnvironmentError);
  });
});

test("true is refused for an option that takes a value", async () => {
  await expect(joined("k\n", "k\n", { on: "k", indicator: true })).rejects.toThrow("`indicator` takes a value");
});

test("a string is refused for an option that is true or false", async () => {
  const options = { on: "k", leftNoHeader: "false" };
  await expect(joined("k\n", "k\n", options)).rejects.toThrow(
    '`leftNoHeader` takes true or false, not the string "false"',
  );
});

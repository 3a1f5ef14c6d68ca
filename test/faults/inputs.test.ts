// Inputs that cannot be read, are damaged, or do not hold still.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join as joinPath } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Configuration, join, loadJob } from "../../dist/index.js";
import { execute, WORD_COUNT } from "../support/command.ts";
import {
  canRun,
  commandOf,
  expectRefusal,
  expectSuccess,
  expectUntouched,
  INPUT,
  inShell,
  KINDS,
  outputOf,
  PROGRAMS,
  site,
} from "./support.ts";

const GZIP = gzipSync(INPUT);
const HALF = INPUT.indexOf("\n", INPUT.length / 2) + 1;
const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);

/** Root reads any file, unless it gives up the right to. */
const AS_USER = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

const LIBRARY = {
  async job(input, output, options) {
    await (
      await loadJob(WORD_COUNT, [input, output], new Configuration({ "mrjoin.overwrite": true }))
    ).waitForCompletion(options);
  },
  join: (input, output, options) => join(input, input, { on: "id", output: `${output}/`, overwrite: true, ...options }),
};

/** A whole second, which `utimes` can restore exactly. */
const LONG_AGO = 1e9;
const CHANGES = {
  "is cut short": (path) => truncateSync(path, HALF),
  grows: (path) => appendFileSync(path, "more,rows\n"),
  "is rewritten at the same size": (path) => writeFileSync(path, INPUT.replaceAll("x", "y")),
  "is swapped for a file of the same size and time"(path) {
    writeFileSync(`${path}2`, INPUT.replaceAll("x", "y"));
    utimesSync(`${path}2`, LONG_AGO, LONG_AGO);
    renameSync(`${path}2`, path);
  },
  "is removed": (path) => rmSync(path),
};

describe.for(KINDS)("a %s", (kind) => {
  const run = (folder, input, wrapper = []) => execute(folder, [...wrapper, ...commandOf(PROGRAMS[kind](input))]);

  test.for([
    ["has no bytes", Buffer.of()],
    ["lacks its last byte", GZIP.subarray(0, -1)],
    ["has a wrong checksum", flipped(GZIP, GZIP.length - 6)],
    ["is cut in its second member", Buffer.concat([GZIP, GZIP.subarray(0, 100)])],
  ])("refuses a gzip file that %s", async ([, bytes]) => {
    const folder = site({ "bad.gz": bytes });
    expectRefusal(folder, await run(folder, "bad.gz"), /bad.gz: not a whole gzip file/);
  });

  test("reads every member of a gzip file", async () => {
    const folder = site({ "two.gz": Buffer.concat([gzipSync(INPUT.slice(0, HALF)), gzipSync(INPUT.slice(HALF))]) });
    expectSuccess(folder, await run(folder, "two.gz"));
  });

  test.for([
    ["utf-8", Buffer.from("id,value\n1,é").subarray(0, -1)],
    ["utf-16le", Buffer.from("id,value\n1,é", "utf16le").subarray(0, -1)],
    ["gb18030", Buffer.from("id,value\n1,\x82", "latin1")],
    ["shift_jis", Buffer.from("id,value\n1,\x82", "latin1")],
    ["gb18030", Buffer.from("id,value\n1,\x82 \n2,b\n", "latin1")],
    ["utf-32le", Buffer.from(Uint32Array.of(...Buffer.from("id,value\n1,"), 0x110000, 10).buffer)],
    ["utf-32le", Buffer.from(Uint32Array.of(...Buffer.from("id,value\n1,"), 0xd800, 10).buffer)],
    ["utf-16le", Buffer.from("id,value\n1,\ud800\n2,b\n", "utf16le")],
  ])("refuses %s with a character that is cut short or invalid (%#)", async ([encoding, bytes]) => {
    const folder = site({ bad: bytes });
    const args = [...PROGRAMS[kind]("bad"), kind === "job" ? "--encoding" : "--left-encoding", encoding];
    expectRefusal(folder, await execute(folder, commandOf(args)), /bad:2: these bytes are not text/);
  });

  test.skipIf(!canRun(...AS_USER, "true")).for(["d/b", "d/b.gz", "d"])(
    "names %s if it may not read it",
    async (name) => {
      const folder = site({ "d/a": INPUT, "d/b": INPUT, "d/b.gz": GZIP });
      const path = joinPath(folder, name);
      const { mode } = statSync(path);
      chmodSync(path, 0);
      const result = await run(folder, "d", AS_USER);
      chmodSync(path, mode);
      expectRefusal(folder, result, `cannot read ${name}: permission denied`);
    },
  );

  test.skipIf(!canRun(...AS_USER, "true"))("does not pass over a folder that a glob may not read", async () => {
    const folder = site({ "d/1/a": INPUT, "d/2/a": INPUT });
    chmodSync(joinPath(folder, "d/2"), 0);
    const result = await run(folder, "d/*/*", AS_USER);
    chmodSync(joinPath(folder, "d/2"), 0o700);
    expectRefusal(folder, result, /d\/2\/?: permission denied/);
  });

  test.for(["d", "d/*", "d/{a,b}"])("does not pass over a broken link in %s", async (input) => {
    const folder = site({ "d/a": INPUT });
    symlinkSync("gone", joinPath(folder, "d/b"));
    expectRefusal(folder, await run(folder, input), /d\/b: no such file/);
  });

  test.for(Object.keys(CHANGES))("fails if its input %s", async (name) => {
    const folder = site();
    const [input, output] = ["in", "out"].map((file) => joinPath(folder, file));
    utimesSync(input, LONG_AGO, LONG_AGO);
    const pending = [CHANGES[name]];
    const onProgress = () => pending.pop()?.(input);
    await expect(LIBRARY[kind](input, output, { onProgress })).rejects.toThrow(/in: (changed while|no such file)/);
    expectUntouched(folder);
  });
});

test("a file that is cut short while it is being converted fails the run", async () => {
  const folder = site({ wide: Buffer.from(INPUT.repeat(20), "utf16le") });
  const [wide, output] = ["wide", "out/"].map((name) => joinPath(folder, name));
  // The copy takes many turns of the event loop, and each takes a row off its source.
  const timer = setInterval(() => truncateSync(wide, statSync(wide).size - 2 * "29999,xxxxxxxxxxxxxxxxxxxx\n".length));
  const options = { on: "id", leftEncoding: "utf-16le", semi: true, output, overwrite: true };
  await expect(join(wide, joinPath(folder, "in"), options).finally(() => clearInterval(timer))).rejects.toThrow(
    "wide: changed while",
  );
  expectUntouched(folder);
});

test.skipIf(!existsSync("/proc/version"))("a file that claims to have no bytes is read all the same", async () => {
  const folder = site();
  await execute(folder, commandOf(PROGRAMS.job("/proc/version")));
  expect(outputOf(folder)).toContain("Linux\t1\n");
});

test.skipIf(process.platform !== "linux").for([
  ["an input that nobody opens", '"$@"', ["pipe", "missing"], /cannot read missing/],
  ["an input that stays silent", 'exec 3<> pipe; "$@"', ["pipe", "bad.gz"], /not a whole gzip/],
  ["an output that nobody opens", '"$@"', ["ragged", "in", "-o", "pipe"], /ragged:2/],
])("a join's error does not wait for a named pipe: %s", async ([, script, args, message]) => {
  const folder = site({ ragged: "id,a\n1,2,3\n", "bad.gz": GZIP.subarray(0, -1) });
  execFileSync("mkfifo", [joinPath(folder, "pipe")]);
  expectRefusal(
    folder,
    await inShell(folder, script.replace('"$@"', 'exec "$@"'), ["join", ...args, "--on", "id"]),
    message,
  );
});

test("a named pipe is waited for until its writer comes", async () => {
  const folder = site();
  expectSuccess(folder, await inShell(folder, 'mkfifo pipe; (sleep 1; cat in > pipe) & "$@"', PROGRAMS.join("pipe")));
});

// The command among pipes and signals.
import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI, execute } from "../support/command.ts";
import { scratch } from "../support/files.ts";
import { command, lines } from "./support.ts";

const FILES = { l: "id,a\n1,x\n", r: "id,b\n1,p\n", many: `id\n${lines(100_000, String)}` };

/** A cross join of `many` says first how much it will write. */
const ONLY_THE_WARNING = expect.stringMatching(/^mrjoin: warning: the join is about to write .*\n$/);

/** Runs a shell script in which `join` is the command. */
function shell(script) {
  const join = `join() { "${process.execPath}" "${CLI}" join "$@"; }`;
  return execute(scratch(FILES), ["bash", "-o", "pipefail", "-c", `${join}; ${script}`]);
}

test.for([
  "join <(cat l) <(cat r) --on id",
  "join - r --on id < l",
  "gzip l && cat r | join l.gz /dev/stdin --on id",
  "join l r --on id -o >(cat)",
  "mkfifo pipe; join l r --on id -o pipe & cat pipe",
  "join l r --on id > out && cat out",
])("%s", async (script) => {
  expect(await shell(script)).toMatchObject({ code: 0, stdout: "id,a,b\n1,x,p\n" });
});

test("a gzip file that is cut short is an error", async () => {
  const result = await shell("gzip -c many | head -c 5000 > cut.gz; join cut.gz r --on id");
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("cut.gz: not a whole gzip") });
});

test("a closed pipe ends the run quietly", async () => {
  expect(await shell("join many many --cross | head -n 1")).toMatchObject({ code: 0, stderr: ONLY_THE_WARNING });
});

test.for(["--help", "l r --on id --explain", "l r --on id -o out 2>&1"])("so does one under join %s", async (words) => {
  expect(await shell(`{ sleep 0.1; join ${words}; } | true`)).toMatchObject({ code: 0, stderr: "" });
});

test.skipIf(!existsSync("/dev/full"))("a full disk under --explain is an error", async () => {
  expect(await shell("join l r --on id --explain > /dev/full")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^mrjoin: cannot write standard output: the disk is full.*\n$/),
  });
});

test("a closed pipe is an error if it leaves another output incomplete", async () => {
  const result = await shell("join many many --cross --stats stats | head -n 1");
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("the reader closed the pipe") });
});

test("an error does not wait for standard input to end", async () => {
  const result = await command({}, "- missing --on id", { input: null });
  expect(result).toMatchObject({ code: 1, stderr: "mrjoin: cannot read missing: no such file or folder\n" });
});

test.for(["SIGINT", "SIGTERM"])("%s ends a join, and leaves no file", async (name) => {
  const onStart = (child) => child.stdout.once("data", () => child.kill(name));
  const { signal, stderr, folder } = await command(FILES, "many many --cross --unmatched-left lost", { onStart });
  expect([signal, stderr, readdirSync(folder).sort()]).toEqual([name, ONLY_THE_WARNING, ["l", "many", "r"]]);
});

// The machine runs short: of disk, of open files, of address space.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { canRun, expectRefusal, expectSuccess, INPUT, inShell, KINDS, PROGRAMS, site } from "./support.ts";

/** Mounts made under it are the command's own, and go with it. */
const PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const canMount = canRun(...PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "none", "/mnt");

/** Runs the command with a tiny disk at `place`, and lists what is left on it. */
const onTinyDisk = (folder, place, args) =>
  inShell(
    folder,
    `mount -t tmpfs -o size=200k none ${place}; "$@"; code=$?; ls -A ${place}; exit $code`,
    args,
    PRIVATE_MOUNTS,
  );

/** How much Node itself needs depends on its version. */
function expectEither(folder, result, message) {
  if (result.code === 0) expectSuccess(folder, result);
  else expectRefusal(folder, result, message);
}

describe.skipIf(!canMount)("a full disk", () => {
  test.for(KINDS)("under the spill folder fails a %s", async (kind) => {
    const folder = site();
    const result = await onTinyDisk(folder, "tmp", PROGRAMS[kind]());
    expectRefusal(folder, result, /in tmp \(--temp-dir\): the disk is full/);
    expect(result.stdout).toBe("");
  });

  test.for([
    ["a job's folder", PROGRAMS.job("in", "disk/new")],
    ["a join's folder", PROGRAMS.join("in", "disk/new")],
    ["a join's file", ["join", "in", "in", "--on", "id", "-o", "disk/new"]],
    ["unmatched rows", [...PROGRAMS.join("few"), "--unmatched-right", "disk/new"]],
  ])("under %s fails the run", async ([, args]) => {
    const folder = site({ "disk/.keep": "", few: "id\n1\n" });
    const result = await onTinyDisk(folder, "disk", args);
    expectRefusal(folder, result, /cannot write disk\/new\/?: the disk is full/);
    expect(result.stdout).toBe("");
  });
});

test.skipIf(!existsSync("/dev/full"))("a full disk under standard output fails a join", async () => {
  const folder = site();
  const result = await inShell(folder, '"$@" > /dev/full', ["join", "in", "in", "--on", "id"]);
  expectRefusal(folder, result, /standard output: the disk is full/);
});

test.runIf(process.platform === "linux")("a join with room for only some of its threads' buffers ends", async () => {
  const folder = site({ large: INPUT.repeat(40) });
  const result = await inShell(folder, 'ulimit -v 16000000; exec "$@"', PROGRAMS.join("large"));
  expectEither(folder, result, /ulimit -v/);
});

test.runIf(process.platform === "linux")("a join with no room for a second thread names the limit", async () => {
  const folder = site({ large: INPUT.repeat(40) });
  expectRefusal(folder, await inShell(folder, 'ulimit -v 1700000; exec "$@"', PROGRAMS.join("large")), /ulimit -v/);
});

describe.for(KINDS)("a %s", (kind) => {
  test("fails at a limit on the size of files", async () => {
    const folder = site();
    expectRefusal(folder, await inShell(folder, 'ulimit -f 100; "$@"', PROGRAMS[kind]()), /larger than .* allows/);
  });

  test.skipIf(process.platform !== "linux")("gives its result or names the limit on address space", async () => {
    const folder = site();
    expectEither(folder, await inShell(folder, 'ulimit -v 8000000; "$@"', PROGRAMS[kind]()), /ulimit -v/);
  });

  test.for([24, 28, 32, 36, 40])("gives its result or names the limit of %i open files", async (limit) => {
    const folder = site();
    const result = await inShell(folder, `ulimit -n ${limit}; "$@"`, PROGRAMS[kind]());
    expectEither(folder, result, /ulimit -n/);
  });

  test("reads far more files than it may have open", async () => {
    const folder = site();
    const script = `mkdir many; for n in $(seq 0 99); do
      { echo id,value; sed -n "$((n * 300 + 2)),+299p" in; } > many/$n; [ $((n % 2)) = 0 ] || gzip many/$n
    done; ulimit -n 64; "$@"`;
    expectSuccess(folder, await inShell(folder, script, PROGRAMS[kind]("many")));
  });
});

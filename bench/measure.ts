import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KB, MB } from "../src/errors/sizes.ts";

const RAM_DISK = "/dev/shm";
const LARGEST_OUTPUT = 2048 * MB;

/** Output goes to a RAM disk if there is room, so that variations in disk speed do not affect the times. */
function createScratch(): string {
  const space = existsSync(RAM_DISK) ? statfsSync(RAM_DISK) : undefined;
  const folder = mkdtempSync(
    join(space && space.bavail * space.bsize > LARGEST_OUTPUT ? RAM_DISK : tmpdir(), "mrjoin-bench-"),
  );
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

const scratch = createScratch();

export function outputAs(extension: string): string {
  return join(scratch, `out.${extension}`);
}

/** The file or folder that most contestants write. */
export const OUTPUT = outputAs("csv");
export const MRJOIN = [process.execPath, "dist/cli.cjs"];

export function nodeScript(code: string, ...args: string[]): string[] {
  return [process.execPath, "--input-type=module", "-e", code, ...args];
}

export interface Measurement {
  seconds: number;
  /** User CPU time, summed over all threads. */
  userSeconds: number;
  /** Peak resident memory. */
  megabytes: number;
  /** What the process said, if it failed. */
  failure?: string;
}

/** Measures a whole process, with GNU time. */
export function measure(argv: string[], variables?: NodeJS.ProcessEnv): Measurement {
  // Loading extra certificates adds 50 ms to Node's start.
  const { NODE_EXTRA_CA_CERTS, ...env } = process.env;
  const report = join(scratch, "time");
  for (const name of readdirSync(scratch)) rmSync(join(scratch, name), { recursive: true });
  const start = performance.now();
  const { error, status, stderr } = spawnSync("time", ["-q", "-f", "%M %U", "-o", report, ...argv], {
    env: { ...env, ...variables },
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new Error("the benchmarks need GNU time on the PATH", { cause: error });
  const [kilobytes, userSeconds] = readFileSync(report, "utf8").split(" ").map(Number);
  return {
    seconds,
    userSeconds,
    megabytes: Math.round(kilobytes / KB),
    failure: status === 0 ? undefined : stderr,
  };
}

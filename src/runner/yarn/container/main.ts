// A container's Node process, which the launcher starts in the container's own folder.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { packError } from "../../../errors/transport.ts";
import { RowReader } from "../../../format/row-reader.ts";
import { uploadFolder } from "../../../fs/hadoop/transfer.ts";
import { WebHdfs } from "../../../fs/hadoop/webhdfs.ts";
import { parseHdfsUrl } from "../../../fs/hdfs-url.ts";
import { partName } from "../../../fs/output-folder.ts";
import type { ProgramLoader } from "../../../job/program.ts";
import { Kernel } from "../../../kernel/kernel.ts";
import { type Brief, NOTES, REPORT } from "../brief.ts";
import { ERROR_MARK, PIPES_FD } from "../hadoop/launcher.ts";
import { HOME } from "../payload.ts";
import { survey } from "../row-starts.ts";
import { Pipes } from "./pipes.ts";
import { OUTPUT, runSlice } from "./run-slice.ts";

async function carryOut({ order, memory }: Brief, pipes: Pipes, loadProgram: ProgramLoader): Promise<unknown> {
  if (order.kind === "work")
    return runSlice({ ...order, recipe: relocated(order.recipe, order.home) }, pipes, loadProgram);
  const kernel = new Kernel(0, memory);
  if (order.kind === "check") return `Node ${process.version} (${process.platform}-${process.arch}) on ${hostname()}`;
  const range = order.ranges[pipes.task];
  return survey(new RowReader(kernel, order.recordLimit), order.files[range.file], range);
}

/** Points imports of the client's copy of this package at ours. */
function relocated<T>(value: T, clientHome: string): T {
  return JSON.parse(JSON.stringify(value).replaceAll(clientHome, () => HOME));
}

/** The client leaves its own frames out of a user's stack trace, but does not know ours. */
function withoutOwnFrames(key: string, value: unknown): unknown {
  if (key !== "stack" || typeof value !== "string") return value;
  return value
    .split("\n")
    .filter((line) => !line.includes(HOME))
    .join("\n");
}

export async function serveContainer(loadProgram: ProgramLoader): Promise<void> {
  try {
    const brief: Brief = JSON.parse(readFileSync(new URL("brief.json", HOME), "utf8"));
    const pipes = new Pipes(PIPES_FD);
    mkdirSync(join(OUTPUT, NOTES), { recursive: true });
    const report = await carryOut(brief, pipes, loadProgram);
    writeFileSync(join(OUTPUT, NOTES, partName(REPORT, pipes.isMap, pipes.task)), JSON.stringify(report));

    // Hadoop's committer keeps this folder's files if this attempt is the one that counts.
    const attemptFolder = parseHdfsUrl(pipes.settings.get("mapreduce.task.output.dir") as string).path;
    await uploadFolder(WebHdfs.at(brief.hdfs), OUTPUT, attemptFolder);
    pipes.done();
    process.exit(0);
  } catch (error) {
    console.error(error);
    const report = `${ERROR_MARK}${JSON.stringify(packError(error), withoutOwnFrames)}\n`;
    process.stderr.write(report, () => process.exit(1));
  }
}

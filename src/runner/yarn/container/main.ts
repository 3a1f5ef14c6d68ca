// A container's Node process, which the launcher starts in the container's own folder.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setSourceMapsSupport } from "node:module";
import { hostname } from "node:os";
import { join } from "node:path";
import { BUILD_FOLDER, isOwnFrame, PACKAGE_ENTRY } from "../../../engine/package-files.ts";
import type { ProgramTable } from "../../../engine/program.ts";
import { serializeError } from "../../../errors/serialize.ts";
import { openReader } from "../../../format/formats.ts";
import { ReadBuffers } from "../../../format/read-buffers.ts";
import { copyContents } from "../../../fs/copy.ts";
import { splitHdfsUrl } from "../../../fs/hdfs/cluster-address.ts";
import { WebHdfs } from "../../../fs/hdfs/webhdfs.ts";
import { localPath } from "../../../fs/local/local-file-system.ts";
import { partName } from "../../../fs/output-committer.ts";
import { Kernel } from "../../../kernel/kernel.ts";
import { CLIENT_FOLDER, type ContainerSpec, REPORT, SPEC_FILE } from "../container-spec.ts";
import { ERROR_MARK, PIPES_FD } from "../hadoop/launcher.ts";
import { scanRange } from "../row-starts.ts";
import { Pipes } from "./pipes.ts";
import { OUTPUT, runSlice } from "./run-slice.ts";
import { unpackGroup } from "./unpack-group.ts";

async function runPlan({ plan, memory }: ContainerSpec, pipes: Pipes, programs: ProgramTable): Promise<unknown> {
  if (plan.kind === "work") return runSlice({ ...plan, spec: relocated(plan.spec, plan.clientEntry) }, pipes, programs);
  if (plan.kind === "unpack") return unpackGroup(plan, pipes.task, memory);
  const kernel = new Kernel(0, memory);
  if (plan.kind === "check") return `Node ${process.version} (${process.platform}-${process.arch}) on ${hostname()}`;
  const range = plan.ranges[pipes.task];
  using reader = await openReader(plan.files[range.file], new ReadBuffers(kernel, plan.recordLimit));
  return await scanRange(reader, range);
}

/** Points imports of the client's copy of this package at ours. */
function relocated<T>(value: T, clientEntry: string): T {
  return JSON.parse(JSON.stringify(value).replaceAll(clientEntry, () => PACKAGE_ENTRY.href));
}

/** Removes this package's frames from stack traces. The client cannot, since it does not know the container's paths. */
function withoutOwnFrames(key: string, value: unknown): unknown {
  if (key !== "stack" || typeof value !== "string") return value;
  return value
    .split("\n")
    .filter((line) => !isOwnFrame(line))
    .join("\n");
}

export async function serveContainer(programs: ProgramTable): Promise<void> {
  setSourceMapsSupport(true, { nodeModules: true });
  try {
    const spec: ContainerSpec = JSON.parse(readFileSync(new URL(SPEC_FILE, BUILD_FOLDER), "utf8"));
    const pipes = new Pipes(PIPES_FD);
    mkdirSync(join(OUTPUT, CLIENT_FOLDER), { recursive: true });
    const report = await runPlan(spec, pipes, programs);
    writeFileSync(join(OUTPUT, CLIENT_FOLDER, partName(REPORT, pipes.isMap, pipes.task)), JSON.stringify(report));

    // Hadoop commits the files in this folder only if this attempt is the one that succeeds.
    const attemptUrl = pipes.settings.get("mapreduce.task.output.dir") as string;
    await copyContents(localPath(OUTPUT), WebHdfs.at(spec.hdfs).pathTo(splitHdfsUrl(attemptUrl)?.path as string));
    pipes.done();
    process.exit(0);
  } catch (error) {
    console.error(error);
    const report = `${ERROR_MARK}${JSON.stringify(serializeError(error), withoutOwnFrames)}\n`;
    process.stderr.write(report, () => process.exit(1));
  }
}

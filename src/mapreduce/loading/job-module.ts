import { existsSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { systemError, UsageError } from "../../errors/errors.ts";
import { resolveLocalPath } from "../../fs/file-systems.ts";
import { uniqueSuffix } from "../../fs/local/temp-file.ts";
import { PRIVATE_FILE } from "../../fs/permissions.ts";
import { Configuration, Setting } from "../api/configuration.ts";
import { Job, type JobOrigin } from "../api/job.ts";
import { failedAt } from "../tasks/failures.ts";

interface JobModule {
  default?: { default?: unknown };
}

/** Node applies source maps to files only, so code in a `data:` URL would have no stack traces worth reading. */
function writeModule(code: string, folder: string): string {
  const file = resolve(folder, `mrjoin-${uniqueSuffix()}.mjs`);
  // The file deletes itself first, since the job's code may never return. No line is added, so the source map holds.
  const removal = `import { rmSync } from "node:fs"; rmSync(${JSON.stringify(file)});`;
  const text = `import "data:text/javascript,${encodeURIComponent(removal)}";${code.replace(/^#!.*/, "")}`;
  try {
    writeFileSync(file, text, { flag: "wx", mode: PRIVATE_FILE });
  } catch (cause) {
    // A full disk leaves the start of it.
    if (existsSync(file)) rmSync(file);
    throw systemError(`create a temporary file in ${folder} (--temp-dir)`, cause);
  }
  return file;
}

/** Runs a bundled job module's default export, as every thread does, and returns its jobs. */
export async function buildJobs(
  { path, code, args, conf }: Omit<JobOrigin, "position">,
  configuration = new Configuration(conf),
): Promise<Job[]> {
  const file = writeModule(code, resolveLocalPath(configuration.get(Setting.tempDir, tmpdir()), "--temp-dir").path);
  let built: unknown;
  try {
    const module: JobModule = await import(pathToFileURL(file).href).finally(() => rmSync(file, { force: true }));
    // TypeScript's CommonJS output keeps its default export one level down.
    const build = module.default?.default ?? module.default;
    if (typeof build === "function") built = await build([...args], configuration);
  } catch (cause) {
    throw cause instanceof UsageError ? cause : failedAt(`${path}: building the job`, cause);
  }
  const jobs = [built].flat();
  if (jobs.length > 0 && jobs.every((job) => job instanceof Job)) return jobs as unknown as Job[];
  throw new UsageError(
    `${path} is not a job module; it must \`export default (args, conf) => job\`, or a list of jobs`,
  );
}

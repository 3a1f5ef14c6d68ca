import type { RunnerOptions } from "../engine/options.ts";
import type { Runner } from "../engine/runner.ts";
import { UsageError } from "../errors/errors.ts";
import { quote } from "../errors/wording.ts";
import { LOCAL_RUNNER } from "../runner/local/local-runner.ts";

/** The runner that the options name. YARN's code is loaded only if it is used. */
export async function chooseRunner(options: RunnerOptions): Promise<Runner> {
  const { runner = "local" } = options;
  if (runner === "local") return LOCAL_RUNNER;
  if (runner !== "yarn") throw new UsageError(`--runner is local or yarn, not ${quote(runner)}`);
  const { YarnRunner } = await import("../runner/yarn/yarn-runner.ts");
  return new YarnRunner(options);
}

import type { RunnerOptions } from "../../engine/runner.ts";
import { type Configuration, Setting } from "../api/configuration.ts";

const ENGINE_SETTINGS: string[] = Object.values(Setting);

/** Where a job's settings say that it runs. */
export function runnerOptionsOf(conf: Configuration): RunnerOptions {
  return {
    runner: conf.get(Setting.runner) as RunnerOptions["runner"],
    cluster: conf.get(Setting.cluster),
    namenode: conf.get(Setting.namenode),
    resourcemanager: conf.get(Setting.resourcemanager),
    user: conf.get(Setting.user),
    queue: conf.get(Setting.queue),
    nodeRuntime: conf.get(Setting.nodeRuntime),
    // As in Hadoop, smaller splits mean more map tasks.
    mapSize: conf.get(Setting.mapSize) ?? conf.get(Setting.splitBytes),
    // The engine's own settings, such as its sort buffer's size, are not meant for the Java side.
    hadoop: Object.fromEntries([...conf].filter(([name]) => !ENGINE_SETTINGS.includes(name))),
  };
}

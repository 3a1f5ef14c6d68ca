import { type OptionTable, RUNNER_OPTIONS, type RunnerOptions, type ValuesOf } from "../../engine/options.ts";
import { type Configuration, Setting } from "../api/configuration.ts";

const ENGINE_SETTINGS: string[] = Object.values(Setting);

/** A table's options, from the settings that they stand for. */
export function optionsIn<Table extends OptionTable>(conf: Configuration, table: Table): ValuesOf<Table> {
  const settings = Object.entries(Setting).filter(([option]) => option in table);
  return Object.fromEntries(settings.map(([option, setting]) => [option, conf.get(setting)])) as ValuesOf<Table>;
}

/** Where a job's settings say that it runs. */
export function runnerOptionsOf(conf: Configuration): RunnerOptions {
  return {
    ...optionsIn(conf, RUNNER_OPTIONS),
    // As in Hadoop, smaller splits mean more map tasks.
    mapSize: conf.get(Setting.mapSize) ?? conf.get(Setting.splitBytes),
    // The engine's own settings, such as its sort buffer's size, are not meant for the Java side.
    hadoop: Object.fromEntries([...conf].filter(([name]) => !ENGINE_SETTINGS.includes(name))),
  };
}

// Options as data, from which the library's types, its checks and the command's flags and help are all made.

export interface Option<Value = unknown> {
  help: string;
  /** The placeholder for its value in the help. A flag has none. */
  value?: string;
  /** A letter that stands for it on the command line. */
  short?: string;
  choices?: readonly string[];
  isRepeatable?: boolean;
  /** Never set. It carries the type that the library takes. */
  type?: Value;
}

export type OptionTable = Record<string, Option>;

/** The object in which the library takes a table's options. */
export type ValuesOf<Table extends OptionTable> = { [Name in keyof Table]?: Table[Name]["type"] };

export function flag(help: string, short?: string): Option<boolean> {
  return { help, short };
}

export function valued<Value = string>(value: string, help: string, more?: Partial<Option<never>>): Option<Value> {
  return { value, help, ...more };
}

export function oneOf<const Choice extends string>(choices: readonly Choice[], help: string): Option<Choice> {
  return { value: choices.join("|"), choices, help };
}

/** `maxRecord` as `--max-record`. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export const LIMIT_OPTIONS = {
  memory: valued<string | number>("size", "the most memory to use, 128M or more (default: a quarter of the machine's)"),
  threads: valued<string | number>("count", "the most threads to run at the same time (default: one for each core)"),
  tempDir: valued("folder", "where to keep data that does not fit in memory"),
  maxRecord: valued<string | number>("size", "the longest record to accept (default: 64M)"),
};

export const HDFS_OPTIONS = {
  cluster: valued("host", "the Hadoop master, or hdfs://HOST:PORT (default: $MRJOIN_CLUSTER)"),
  namenode: valued("url", "the NameNode's web address, if not on the master's usual ports"),
  user: valued("name", "the user to act as (default: $HADOOP_USER_NAME, or your login name)"),
};

export const YARN_OPTIONS = {
  ...HDFS_OPTIONS,
  resourcemanager: valued("url", "the ResourceManager's web address, if not on the master's port 8088"),
  queue: valued("name", "the YARN queue"),
  nodeRuntime: valued("archive|command", "the Node that containers run (default: upload this machine's)"),
};

export const RUNNER_OPTIONS = {
  runner: oneOf(["local", "yarn"], "where tasks run (default: local); on YARN, --memory is each task's (default: 1G)"),
  ...YARN_OPTIONS,
  mapSize: valued<string | number>("size", "how much input each map container gets (default: 128M)"),
};

export type LimitOptions = ValuesOf<typeof LIMIT_OPTIONS>;

export interface RunnerOptions extends ValuesOf<typeof RUNNER_OPTIONS> {
  /** Hadoop's own properties, such as `mapreduce.map.maxattempts`. */
  hadoop?: Record<string, string>;
}

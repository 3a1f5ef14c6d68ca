// Times the same join in mrjoin, DuckDB and Polars.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { digest, digestByDuckdb } from "./digest.ts";
import { type Measurement, MRJOIN, nodeScript, OUTPUT, outputAs } from "./measure.ts";
import type { Options } from "./options.ts";
import { peerFolder } from "./peers.ts";
import { race } from "./race.ts";
import { DUCKDB_ROWS, MRJOIN_ROWS, polarsRows } from "./row-scripts.ts";
import { figures, printHeader, printRow, ratio } from "./table.ts";

/** How each peer is asked for a format, by the format's extension. */
const SINKS = {
  csv: { duckdb: "csv", polars: "sink_csv(" },
  "csv.gz": { duckdb: "csv", polars: "sink_csv(compression='gzip', compression_level=1, path=" },
  "csv.zst": { duckdb: "csv", polars: "sink_csv(compression='zstd', compression_level=1, path=" },
  jsonl: { duckdb: "json", polars: "sink_ndjson(" },
  parquet: { duckdb: "parquet", polars: "sink_parquet(compression='snappy', path=" },
};

export interface Queries {
  left: string;
  right: string;
  /** For `join()`. The command gets the same as flags. */
  options: Record<string, string | boolean>;
  /** The same join for each peer. A peer is left out if it cannot do it. */
  duckdb?: string;
  polars?: string;
  /** The left side comes from a pipe, as "-" or /dev/stdin, and the rows go into one. */
  piped?: string;
  /** Scripts take the rows one by one: DuckDB's from its Node API, and Polars's in Python. */
  iterated?: boolean;
  /** The output's format. If it is given, rows are compared by value, since programs spell numbers differently. */
  format?: keyof typeof SINKS;
}

// The peers read every column as text, as mrjoin does.
export const readCsv = (path: string, more = ""): string =>
  `read_csv('${path}', all_varchar=true, quote='"', escape='"'${more})`;
export const scanCsv = (path: string, more = ""): string => `pl.scan_csv('${path}', infer_schema=False${more})`;

/** A user's script. It is JavaScript, so that no loader is timed with it. */
const JOIN_SCRIPT = `
  import { join } from "mrjoin";
  await join(...JSON.parse(process.argv[1]));`;

function flagsOf(options: Queries["options"]): string[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === true ? [flag] : [flag, String(value)];
  });
}

function contestantsOf(queries: Queries, peers: string): Record<string, string[] | undefined> {
  const { left, right, piped, iterated, format = "csv" } = queries;
  const output = piped ? "/dev/stdout" : outputAs(format);
  const options = { ...queries.options, output };
  const { memory, order } = queries.options;
  const limit = memory
    ? `SET memory_limit='${memory}B'; SET temp_directory='${join(tmpdir(), "mrjoin-bench-spill")}';`
    : "";
  const copy = `SET preserve_insertion_order=${!!order}; ${limit} COPY (${queries.duckdb}) TO '${output}' (FORMAT ${SINKS[format].duckdb})`;
  const sink = `import polars as pl; ${queries.polars}.${SINKS[format].polars}'${output}', maintain_order=${order ? "True" : "False"}, engine='streaming')`;
  const call = JSON.stringify([left, right, options]);
  const python = (script: string): string[] => [join(peers, "python"), "-c", script];
  if (iterated) {
    return {
      duckdb: nodeScript(DUCKDB_ROWS, queries.duckdb as string, output),
      polars: python(polarsRows(queries.polars as string, output)),
      library: nodeScript(MRJOIN_ROWS, call),
    };
  }
  const inPipes = (argv: string[]): string[] =>
    piped ? ["sh", "-c", 'i=$0 o=$1; shift; cat "$i" | "$@" | cat > "$o"', piped, OUTPUT, ...argv] : argv;
  return {
    duckdb: queries.duckdb ? inPipes([join(peers, "duckdb"), "-c", copy]) : undefined,
    polars: queries.polars ? inPipes(python(sink)) : undefined,
    command: inPipes([...MRJOIN, "join", left, right, ...flagsOf(options)]),
    library: inPipes(nodeScript(JOIN_SCRIPT, call)),
  };
}

/** DuckDB's parallel reader gives up on some files with quoted line breaks. The note says if it had to do without. */
function raceOnce(queries: Queries, peers: string, runs: number): [note: string, Record<string, Measurement>] {
  const { format } = queries;
  const rows = (): string => (format ? digestByDuckdb(outputAs(format), peers) : digest([OUTPUT], "csv"));
  const run = (duckdb?: string): Record<string, Measurement> =>
    race(contestantsOf({ ...queries, duckdb }, peers), runs, rows);
  try {
    return ["", run(queries.duckdb)];
  } catch (error) {
    if (!String(error).includes("parallel = false")) throw error;
    return [" (DuckDB reads on one thread)", run(queries.duckdb?.replaceAll("all_varchar=true", "$&, parallel=false"))];
  }
}

/** Prints a table of timings. Returns mrjoin's speed-up over the faster peer in each row, by the command if it ran. */
export function raceJoins(title: string, workloads: [string, () => Queries][], options: Options): number[] {
  const peers = peerFolder(options);
  printHeader(title, ["workload", "DuckDB", "Polars", "mrjoin join", "faster by", "library", "faster by"]);
  return workloads.map(([name, queries]) => {
    const [note, { duckdb, polars, command, library }] = raceOnce(queries(), peers, options.runs);
    const faster = !duckdb || polars?.seconds < duckdb.seconds ? polars : duckdb;
    const cells = (ours?: Measurement): string[] => [figures(ours), ours ? ratio(faster, ours) : ""];
    printRow([name + note, figures(duckdb), figures(polars), ...cells(command), ...cells(library)]);
    return faster.seconds / (command ?? library).seconds;
  });
}

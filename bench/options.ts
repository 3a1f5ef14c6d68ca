/** The command line, as main.ts describes it. */
export interface Options {
  only?: string[];
  data?: string;
  scale: number;
  seed: number;
  runs: number;
  peers?: string;
  jars?: string;
}

/** Where inputs and peers are kept between runs. */
export const CACHE = ".cache/bench";

/** The entries of `workloads` that were asked for. */
export function chosen<T>(workloads: Record<string, T>, { only }: Options): [string, T][] {
  return Object.entries(workloads).filter(([name]) => only?.includes(name) ?? true);
}

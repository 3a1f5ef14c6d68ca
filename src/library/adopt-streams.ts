import type { Writable } from "node:stream";
import type { JoinInput, JoinOptions } from "../join/options.ts";

/**
 * Takes ownership of a call's streams, as `pipeline` does. Call it before any await, since a stream error without a
 * listener ends the process. Returns what to call if the join does not finish.
 */
export function adoptStreams(inputs: JoinInput[], options: JoinOptions): (reason?: Error) => void {
  const streams = [...inputs, ...Object.values(options)].filter(
    (value): value is Writable => value?.pipe && value.destroy && value !== process.stdout && value !== process.stderr,
  );
  for (const stream of streams) stream.on("error", () => {});
  return (reason) => {
    for (const stream of streams) if (!stream.writableFinished) stream.destroy(reason);
  };
}

// The library's two ways to join.

import type { Writable } from "node:stream";
import { UsageError } from "../errors/errors.ts";
import type { CsvRecord } from "../format/csv/csv-record.ts";
import type { JoinAccount } from "../join/account.ts";
import type { JoinInput, JoinOptions } from "../join/options.ts";
import { joinCall } from "./join-call.ts";

/**
 * Takes ownership of a call's streams, as `pipeline` does. Call it before any await, since a stream error without a
 * listener ends the process. Returns what to call if the join fails.
 */
function adoptStreams(inputs: JoinInput[], options: JoinOptions): (error: Error) => never {
  const streams = [...inputs, ...Object.values(options)].filter(
    (value): value is Writable => value?.pipe && value.destroy && value !== process.stdout && value !== process.stderr,
  );
  for (const stream of streams) stream.on("error", () => {});
  return (error) => {
    for (const stream of streams) if (!stream.writableEnded) stream.destroy(error);
    throw error;
  };
}

/** Joins two CSV inputs into `options.output`, as `mrjoin join` does, and returns its summary. */
export async function join(left: JoinInput, right: JoinInput, options: JoinOptions): Promise<JoinAccount> {
  if (options?.output === undefined && !options?.dryRun) {
    throw new UsageError(
      'join() needs `output`: a file, a stream, or "-" for standard output; joinRows() gives rows instead',
    );
  }
  const fail = adoptStreams([left, right], options);
  return Promise.all([import("../join/run-join.ts"), joinCall([left, right], options)])
    .then(([{ runJoin }, call]) => runJoin(call))
    .catch(fail);
}

/** A join's rows. The join starts at the first `next`, pauses while no rows are read, and stops when the loop exits. */
export class JoinRows implements AsyncIterableIterator<CsvRecord> {
  /** Set once the last row has been read. */
  account: JoinAccount | undefined;
  private batches?: AsyncGenerator<CsvRecord[], void>;
  private batch: CsvRecord[] = [];
  private row = 0;
  private refilling?: Promise<boolean>;
  private readonly fail: (error: Error) => never;
  private readonly inputs: [JoinInput, JoinInput];
  private readonly options: JoinOptions;

  /** @internal */
  constructor(inputs: [JoinInput, JoinInput], options: JoinOptions) {
    this.inputs = inputs;
    this.options = options;
    this.fail = adoptStreams(inputs, options);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  // Not a generator, which would take several promises for every row.
  next(): Promise<IteratorResult<CsvRecord, undefined>> {
    if (this.row < this.batch.length) return Promise.resolve({ done: false, value: this.batch[this.row++] });
    this.refilling ??= this.refill();
    return this.refilling.then((hasMore) => (hasMore ? this.next() : { done: true, value: undefined }));
  }

  async return(): Promise<IteratorResult<CsvRecord, undefined>> {
    this.batch = [];
    await this.batches?.return();
    return { done: true, value: undefined };
  }

  private async *start(): AsyncGenerator<CsvRecord[], void> {
    const { joinBatches } = await import("../join/join-rows.ts");
    this.account = yield* joinBatches(await joinCall(this.inputs, this.options));
  }

  private async refill(): Promise<boolean> {
    this.batches ??= this.start();
    const { done, value } = await this.batches.next().catch(this.fail);
    [this.batch, this.row, this.refilling] = [value ?? [], 0, undefined];
    return !done;
  }
}

/** Joins two CSV inputs, and gives the rows to a `for await` loop. */
export function joinRows(left: JoinInput, right: JoinInput, options: Omit<JoinOptions, "output">): JoinRows {
  if ((options as JoinOptions)?.output !== undefined)
    throw new UsageError("joinRows() takes no `output`; use join() to write one");
  // Containers' files come back in pieces that end anywhere, not at the ends of rows.
  if (options?.runner === "yarn") throw new UsageError("joinRows() runs on this machine only; on YARN use join()");
  return new JoinRows([left, right], options ?? {});
}

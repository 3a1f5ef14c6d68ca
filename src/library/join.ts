// The library's two ways to join.

import { UsageError } from "../errors/errors.ts";
import type { CsvRecord } from "../format/csv/csv-record.ts";
import type { JoinAccount } from "../join/account.ts";
import type { RecordBatch } from "../join/join-rows.ts";
import type { JoinInput, JoinOptions, Pair } from "../join/options.ts";
import { stopIfAbandoned } from "./abandoned-joins.ts";
import { adoptStreams } from "./adopt-streams.ts";
import { joinCall } from "./join-call.ts";
import { joinSpelling } from "./join-spelling.ts";

/** Joins two CSV inputs into `options.output`, as `mrjoin join` does, and returns its summary. */
export async function join(left: JoinInput, right: JoinInput, options: JoinOptions): Promise<JoinAccount> {
  if (options?.output === undefined && !options?.dryRun) {
    throw new UsageError(
      'join() needs `output`: a file, a stream, or "-" for standard output; joinRows() gives rows instead',
    );
  }
  const destroyStreams = adoptStreams([left, right], options);
  const spelling = joinSpelling([left, right], options);
  try {
    options.signal?.throwIfAborted();
    const { runJoin } = await import("../join/run-join.ts");
    return await runJoin(await joinCall([left, right], options, spelling));
  } catch (error) {
    destroyStreams(error as Error);
    return spelling.rethrow(error);
  }
}

type Batches = AsyncGenerator<RecordBatch, JoinAccount | undefined>;

/** It must not refer to the JoinRows that reads it, or that could not be collected while the join runs. */
async function* batchesOf(
  inputs: Pair<JoinInput>,
  options: JoinOptions,
  stop: AbortController,
  destroyStreams: () => void,
): Batches {
  const spelling = joinSpelling(inputs, options);
  const signal = options.signal ? AbortSignal.any([options.signal, stop.signal]) : stop.signal;
  try {
    signal.throwIfAborted();
    const { joinBatches } = await import("../join/join-rows.ts");
    return yield* joinBatches(await joinCall(inputs, { ...options, signal }, spelling), stop);
  } catch (error) {
    destroyStreams();
    return spelling.rethrow(error);
  } finally {
    stop.abort();
  }
}

/**
 * A join's rows. The join starts at the first `next`, and pauses while no rows are read. It stops when the loop exits,
 * or when this is disposed of or abandoned.
 */
export class JoinRows implements AsyncIterableIterator<CsvRecord>, AsyncDisposable {
  /** Set once the last row has been read. */
  account: JoinAccount | undefined;
  #batch?: RecordBatch;
  #row = 0;
  #refilling?: Promise<boolean>;
  #hasStarted = false;
  #isClosed = false;
  readonly #stop = new AbortController();
  readonly #batches: Batches;
  readonly #destroyStreams: () => void;

  /** @internal */
  constructor(inputs: Pair<JoinInput>, options: JoinOptions) {
    this.#destroyStreams = adoptStreams(inputs, options);
    this.#batches = batchesOf(inputs, options, this.#stop, this.#destroyStreams);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  // Not a generator, which would take several promises for every row.
  next(): Promise<IteratorResult<CsvRecord, undefined>> {
    const batch = this.#batch;
    if (batch && this.#row < batch.rows) return Promise.resolve({ done: false, value: batch.record(this.#row++) });
    this.#refilling ??= this.#refill();
    return this.#refilling.then((hasMore) => (hasMore ? this.next() : { done: true, value: undefined }));
  }

  /** Stops the join, and resolves once its threads and files are gone. A pending `next` then gives no row. */
  async return(): Promise<IteratorResult<CsvRecord, undefined>> {
    this.#isClosed = true;
    this.#batch = undefined;
    this.#stop.abort();
    await this.#batches.return(undefined);
    if (!this.account) this.#destroyStreams();
    return { done: true, value: undefined };
  }

  async throw(error: unknown): Promise<IteratorResult<CsvRecord, undefined>> {
    await this.return();
    throw error;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.return();
  }

  async #refill(): Promise<boolean> {
    if (!this.#hasStarted) stopIfAbandoned(this, this.#stop);
    this.#hasStarted = true;
    try {
      const { done, value } = await this.#batches.next();
      if (done) this.account ??= value;
      if (done || this.#isClosed) return false;
      [this.#batch, this.#row, this.#refilling] = [value, 0, undefined];
      return true;
    } catch (error) {
      if (this.#isClosed) return false;
      throw error;
    }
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

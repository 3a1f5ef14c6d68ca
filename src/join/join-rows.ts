import { csvInMemory } from "../format/csv/csv-in-memory.ts";
import { CsvHeader, CsvRecord } from "../format/csv/csv-record.ts";
import { encodingOf, openReader } from "../format/formats.ts";
import { ReadBuffers } from "../format/read-buffers.ts";
import { MAIN_OUTPUT } from "../fs/output-committer.ts";
import { Kernel } from "../kernel/kernel.ts";
import type { JoinAccount } from "./account.ts";
import type { JoinPlan } from "./plan/plan.ts";
import type { JoinCall } from "./prepare-join.ts";
import { runJoin } from "./run-join.ts";

/** The join has already enforced the record limit on its inputs. */
const NO_LIMIT = { bytes: 2 ** 30, option: "--max-record" };

/** Some whole rows of output, and how to tell the join that they have been taken. */
interface Chunk {
  bytes: Uint8Array;
  taken(): void;
}

/** Rows that become records one at a time, so that each is garbage while it is still young. */
export interface RecordBatch {
  rows: number;
  record(row: number): CsvRecord;
}

/**
 * Runs a join, and yields its rows in batches. The join waits while they are not asked for. Aborting `stop` must
 * abort the call's signal.
 */
export async function* joinBatches(call: JoinCall, stop: AbortController): AsyncGenerator<RecordBatch, JoinAccount> {
  let plan!: JoinPlan;
  let hasEnded = false;
  let offer!: (chunk?: Chunk) => void;
  // Promise.race with the join's end would leak: that promise would keep every chunk alive until it resolved.
  const nextChunk = async (): Promise<Chunk | undefined> =>
    hasEnded ? undefined : new Promise((resolve) => (offer = resolve));
  let waiting = nextChunk();
  const running = runJoin({ ...call, options: { ...call.options, outputFormat: "csv" } }, (made) => {
    plan = made;
    return {
      name: "the rows",
      isDoneAfterWrite: true,
      mayBeAbandoned: true,
      write: (bytes) => new Promise((taken) => offer({ bytes, taken })),
    };
  });
  const ended = running.finally(() => {
    hasEnded = true;
    offer();
  });
  ended.catch(() => {});
  const buffers = new ReadBuffers(new Kernel(), NO_LIMIT);
  try {
    let header: CsvHeader | undefined;
    for (let chunk = await waiting; chunk; chunk = await waiting) {
      const start = header ? 0 : Buffer.byteLength(plan.headers[MAIN_OUTPUT]);
      header ??= new CsvHeader(plan.columns);
      const { bytes, taken } = chunk;
      waiting = nextChunk();
      using reader = await openReader(
        csvInMemory(
          "the rows",
          bytes.subarray(start),
          plan.columns.length,
          encodingOf(plan.tables[MAIN_OUTPUT]).delimiter,
        ),
        buffers,
      );
      while (await reader.next()) {
        call.options.signal?.throwIfAborted();
        const batch = reader.copyBatch();
        const named = header;
        yield { rows: batch.rows, record: (row) => new CsvRecord(batch, row, named, true) };
      }
      taken();
    }
    return await ended;
  } finally {
    stop.abort();
    await ended.catch(() => {});
  }
}

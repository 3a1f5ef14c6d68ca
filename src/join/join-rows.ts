import { CsvHeader, CsvRecord } from "../format/csv/csv-record.ts";
import { JOB_REMEDIES } from "../format/input-formats.ts";
import type { Layout } from "../format/layout.ts";
import { RowReader } from "../format/text/text-reader.ts";
import { openSource } from "../fs/source.ts";
import { Kernel } from "../kernel/kernel.ts";
import { MAIN_OUTPUT } from "../mapreduce/api/paths.ts";
import type { JoinAccount } from "./account.ts";
import type { JoinPlan } from "./plan/plan.ts";
import type { JoinCall } from "./prepare-join.ts";
import { runJoin } from "./run-join.ts";

/** The join has already refused what is too long. */
const NO_LIMIT = { bytes: 2 ** 30, option: "--max-record" };

/** Some whole rows of output, and how to tell the join that they have been taken. */
interface Portion {
  bytes: Uint8Array;
  taken(): void;
}

/** Runs a join, and yields its rows in batches. The join waits while they are not asked for. */
export async function* joinBatches(
  call: JoinCall,
  onAccount: (account: JoinAccount) => void,
): AsyncGenerator<CsvRecord[], void> {
  const stop = new AbortController();
  const signal = call.options.signal ? AbortSignal.any([call.options.signal, stop.signal]) : stop.signal;
  let plan!: JoinPlan;
  let hasEnded = false;
  let offer!: (portion?: Portion) => void;
  // Not a race with the join's end, whose promise would keep every portion alive until then.
  const nextPortion = async (): Promise<Portion | undefined> =>
    hasEnded ? undefined : new Promise((resolve) => (offer = resolve));
  let waiting = nextPortion();
  const running = runJoin({ ...call, options: { ...call.options, signal } }, (made) => {
    plan = made;
    return { name: "the rows", borrows: true, write: (bytes) => new Promise((taken) => offer({ bytes, taken })) };
  });
  const ended = running.then(onAccount).finally(() => {
    hasEnded = true;
    offer();
  });
  ended.catch(() => {});
  const reader = new RowReader(new Kernel(), NO_LIMIT);
  try {
    let header: CsvHeader | undefined;
    for (let portion = await waiting; portion; portion = await waiting) {
      const start = header ? 0 : Buffer.byteLength(plan.headers[MAIN_OUTPUT]);
      header ??= new CsvHeader(plan.columns);
      const { bytes, taken } = portion;
      waiting = nextPortion();
      reader.open(openSource({ name: "the rows", size: bytes.length, bytes }), layoutOf(plan), start, bytes.length);
      while (await reader.next()) {
        signal.throwIfAborted();
        const batch = reader.copyBatch();
        const records: CsvRecord[] = [];
        for (let row = 0; row < batch.rows; row++) records.push(new CsvRecord(batch, row, header));
        yield records;
      }
      taken();
    }
    await ended;
  } finally {
    stop.abort();
    await ended.catch(() => {});
  }
}

function layoutOf({ delimiter, columns }: JoinPlan): Layout {
  const reading = { encoding: "utf8", quotes: true, padRows: false, keepsBlank: true } as const;
  return { ...reading, delimiter, columns: columns.length, start: 0, skippedLines: 0, remedies: JOB_REMEDIES };
}

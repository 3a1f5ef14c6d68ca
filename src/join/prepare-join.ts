import { statSync } from "node:fs";
import { UsageError } from "../errors/errors.ts";
import { InputOpener, type OpenedFile } from "../format/input-opener.ts";
import { RowReader } from "../format/text/text-reader.ts";
import { Kernel } from "../kernel/kernel.ts";
import { isOnYarn, limitsOn } from "../library/runners.ts";
import { WorkerHandle } from "../runner/local/worker-handle.ts";
import { missingKeysError } from "./diagnose/missing-keys.ts";
import type { JoinInput, JoinOptions } from "./options.ts";
import { COMMAND_BYTES, JoinBudget } from "./plan/budget.ts";
import { type Pair, parseRequest, type Request, type SideRequest } from "./plan/request.ts";
import { readSide, type Side } from "./plan/side.ts";

/** A join whose inputs are open and understood. */
export interface PreparedJoin {
  request: Request;
  sides: Pair<Side>;
  budget: JoinBudget;
  reader: RowReader;
  opener: InputOpener;
}

export interface JoinCall {
  inputs: Pair<JoinInput>;
  options: JoinOptions;
  /** The part of `--memory` that is taken before the join starts. */
  baseBytes: number;
  /** The words of the command, if the join comes from one. */
  command?: string[];
  /** The caller has no use for the account. */
  isQuiet?: boolean;
}

/** 0 where that is not quickly known. */
function sizeOnDisk(input: JoinInput): number {
  try {
    return statSync(input as string).size;
  } catch {
    return 0;
  }
}

async function open(opener: InputOpener, input: JoinInput, { name, encoding }: SideRequest): Promise<OpenedFile[]> {
  const options = { encoding, native: ["utf8" as const] };
  if (typeof input === "string") return opener.open(input, options);
  if (input?.[Symbol.asyncIterator]) return [await opener.openStream(`the ${name} stream`, input, options)];
  throw new UsageError(`the ${name} input must be a path or a stream`);
}

/** Checks the call, opens the inputs, and keeps them open while `use` runs. */
export async function withPreparedJoin<T>(
  { inputs, options, baseBytes, command }: JoinCall,
  use: (join: PreparedJoin) => Promise<T>,
): Promise<T> {
  if (inputs[0] === inputs[1] && (inputs[0] === "-" || typeof inputs[0] !== "string")) {
    throw new UsageError("standard input, or one stream, cannot be both sides; save it to a file first");
  }
  const budget = new JoinBudget(limitsOn(options, options), isOnYarn(options) ? COMMAND_BYTES : baseBytes);
  // Before any thread, which would abort the process where there is too little address space for this.
  const reader = new RowReader(new Kernel(), budget.recordLimit);
  const request = await parseRequest(reader, options);
  const opener = new InputOpener(budget, options.signal, options);
  const readSides = async (): Promise<Pair<Side>> => {
    // Both at once: two pipes may come from one writer, and two gzip files inflate on two cores.
    const opened = await Promise.all(request.sides.map((side, at) => open(opener, inputs[at], side)));
    const left = await readSide(reader, opened[0], request.sides[0], options);
    return [left, await readSide(reader, opened[1], request.sides[1], options)];
  };
  // A thread takes longer to boot than a join takes to plan.
  const threads = Math.min(1, budget.threadsFor(sizeOnDisk(inputs[0]) + sizeOnDisk(inputs[1])) - 1);
  const dismiss = WorkerHandle.warmUp({ threads });
  try {
    if (request.kind !== "cross" && request.sides[0].keys.length === 0) {
      throw await missingKeysError(async () => [reader, request, await readSides()], command);
    }
    return await use({ request, sides: await readSides(), budget, reader, opener });
  } finally {
    opener.close();
    dismiss();
  }
}

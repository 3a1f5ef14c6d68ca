import { statSync } from "node:fs";
import { openerFor, type Runner } from "../engine/runner.ts";
import { UsageError } from "../errors/errors.ts";
import type { LibrarySpelling } from "../errors/spelling.ts";
import type { InputOpener } from "../format/input-opener.ts";
import { ReadBuffers } from "../format/read-buffers.ts";
import { type SeekableFile, USUAL_HEAD_BYTES } from "../format/seekable-file.ts";
import { Kernel } from "../kernel/kernel.ts";
import type { JoinResult } from "./account.ts";
import { missingKeysError } from "./diagnose/missing-keys.ts";
import type { JoinInput, JoinOptions, Pair } from "./options.ts";
import { JoinBudget } from "./plan/budget.ts";
import { parseRequest, type Request, type SideRequest } from "./plan/request.ts";
import { inspectSide, readSide, type Side, type SideFile } from "./plan/side.ts";

export interface JoinCall {
  inputs: Pair<JoinInput>;
  options: JoinOptions;
  runner: Runner;
  /** Tells the user of something that does not stop the join. */
  warn(message: string): void;
  /** Makes the page for the `report` option. */
  renderReport(result: JoinResult): Promise<string>;
  /** The command line, unless the library was called. */
  command?: string[];
  /** Set if the library was called. */
  spelling?: LibrarySpelling;
  /** No summary will be shown, so hints need not be computed for it. */
  isQuiet?: boolean;
}

/** A join whose inputs are open and whose columns are known. Disposing of it closes the inputs. */
export interface PreparedJoin extends JoinCall, AsyncDisposable {
  request: Request;
  sides: Pair<Side>;
  budget: JoinBudget;
  readBuffers: ReadBuffers;
  opener: InputOpener;
  /** Replaces the sides with new ones that are opened whole. No input may be a pipe. */
  openAgain(): Promise<void>;
  /** Present while a side's columns are those of its first rows alone. Updates the join to those of all rows. */
  completeColumns?(): Promise<void>;
}

/** The size of a local file, or 0 for any other input. */
function sizeOnDisk(input: JoinInput): number {
  try {
    return statSync(input as string).size;
  } catch {
    return 0;
  }
}

async function open(
  opener: InputOpener,
  input: JoinInput,
  side: SideRequest,
  headBytes?: number,
): Promise<SeekableFile[]> {
  const { name } = side;
  const options = { ...side, native: ["utf8" as const], headBytes };
  if (typeof input === "string") return opener.open(input, options);
  if (input?.[Symbol.asyncIterator]) return opener.openStream(`the ${name} stream`, input, options);
  throw new UsageError(`the ${name} input must be a path or a stream`);
}

/** Checks the call, opens the inputs and finds their columns. With `maySample`, see `completeColumns`. */
export async function prepareJoin(call: JoinCall, maySample = false): Promise<PreparedJoin> {
  const { inputs, options, runner, command } = call;
  if (inputs[0] === inputs[1] && (inputs[0] === "-" || typeof inputs[0] !== "string")) {
    throw new UsageError("standard input, or one stream, cannot be both sides; save it to a file first");
  }
  const budget = new JoinBudget(options, command !== undefined, runner.isRemote);
  // Allocate before any thread starts: with too little address space this throws, but a thread would abort the process.
  const readBuffers = new ReadBuffers(new Kernel(), budget.recordLimit);
  const request = await parseRequest(readBuffers, options);
  await using cleanup = new AsyncDisposableStack();
  const opener = cleanup.use(openerFor(runner, { ...options, ...budget }, cleanup));
  call.spelling?.protect(() => opener.found.map(({ name }) => name));
  // Start a worker now, since that takes longer than planning the join.
  const threads = Math.min(1, budget.threadsFor(sizeOnDisk(inputs[0]) + sizeOnDisk(inputs[1])) - 1);
  cleanup.use(runner.warmUp?.("join", { threads }));

  async function inspectSides(headBytes?: number): Promise<Pair<SideFile[]>> {
    // Both at once: two pipes may come from one writer, and two gzip files inflate on two cores.
    const opened = await Promise.all(request.sides.map((side, at) => open(opener, inputs[at], side, headBytes)));
    const left = await inspectSide(readBuffers, opened[0], request.sides[0], options);
    return [left, await inspectSide(readBuffers, opened[1], request.sides[1], options)];
  }
  async function readSides(files: Pair<SideFile[]>, maySample: boolean): Promise<[Pair<Side>, isSample: boolean]> {
    let isSample = false;
    if (files.some((side) => side.some(({ layout }) => layout.format === "jsonl"))) {
      const { findJsonColumns } = await import("./survey/json-columns.ts");
      isSample = await findJsonColumns({ request, budget, readBuffers, runner }, files, maySample);
    }
    const left = await readSide(readBuffers, files[0], request.sides[0], options);
    const sides: Pair<Side> = [left, await readSide(readBuffers, files[1], request.sides[1], options)];
    if (options.type !== undefined) {
      const { declareTypes } = await import("./plan/declared-types.ts");
      await declareTypes(request, sides, readBuffers);
    }
    return [sides, isSample];
  }
  if (request.kind !== "cross" && request.sides[0].keys.length === 0) {
    throw await missingKeysError(
      async () => [readBuffers, request, (await readSides(await inspectSides(), true))[0]],
      command,
    );
  }
  const files = await inspectSides(options.sizes?.piece ?? USUAL_HEAD_BYTES);
  const [sides, isSample] = await readSides(files, maySample && options.type === undefined);
  const fitted = budget.withInputs(sides);
  const opened = cleanup.move();
  const join: PreparedJoin = {
    ...call,
    request,
    sides,
    budget: fitted,
    readBuffers,
    opener,
    async openAgain() {
      [join.sides] = await readSides(await inspectSides(), false);
    },
    [Symbol.asyncDispose]: () => opened.disposeAsync(),
  };
  if (isSample) {
    join.completeColumns = async () => {
      const [complete] = await readSides(files, false);
      Object.assign(join, { sides: complete, budget: budget.withInputs(complete), completeColumns: undefined });
    };
  }
  return join;
}

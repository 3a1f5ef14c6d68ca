import type { Progress, RunControl } from "../engine/runner.ts";
import { printNote } from "./print.ts";

const BAR_WIDTH = 30;
/** A run shorter than this shows no progress line, and so does not spend time loading log-update. */
const QUIET_MILLISECONDS = 300;

function render({ stage, done, total, fraction }: Progress): string {
  const part = fraction ?? done / total;
  const bar = "#".repeat(Math.round(part * BAR_WIDTH)).padEnd(BAR_WIDTH, "-");
  return `${stage.padEnd(7)} [${bar}] ${String(Math.floor(100 * part)).padStart(3)}%  ${done}/${total} tasks`;
}

/** Runs `run` under a line of progress, if that is `wanted` and standard error is a terminal. */
export async function withProgressLine<T>(
  wanted: boolean,
  control: RunControl,
  run: (control: RunControl) => Promise<T>,
): Promise<T> {
  if (!wanted) return run(control);
  const { onNote = printNote } = control;
  if (!process.stderr.isTTY) return run({ ...control, onNote });
  let loading: Promise<void> | undefined;
  let line: { (text: string): void; clear(): void; done(): void } | undefined;
  const timer = setTimeout(() => {
    loading = import("log-update").then(({ createLogUpdate }) => {
      // Hiding the cursor would install signal handlers in the caller's process.
      line = createLogUpdate(process.stderr, { showCursor: true });
    });
  }, QUIET_MILLISECONDS);
  const onProgress = (progress: Progress): void => {
    control.onProgress?.(progress);
    line?.(render(progress));
  };
  try {
    return await run({
      ...control,
      onProgress,
      onNote: (note) => {
        line?.clear();
        onNote(note);
      },
    });
  } finally {
    clearTimeout(timer);
    await loading;
    line?.clear();
    line?.done();
  }
}

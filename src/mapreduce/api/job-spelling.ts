import type { Warning } from "../../engine/metrics/task-metrics.ts";
import { LibrarySpelling } from "../../errors/spelling.ts";
import { Setting } from "./configuration.ts";

const COMPLETION_OPTIONS = ["trace", "report"];

/** In the library, a job's option is a setting of its configuration, or an option of `waitForCompletion`. */
export function jobSpelling(userTexts: () => unknown[]): LibrarySpelling {
  const nameOf = (option: string): string | undefined =>
    Object.hasOwn(Setting, option)
      ? Setting[option as keyof typeof Setting]
      : COMPLETION_OPTIONS.find((name) => name === option);
  return new LibrarySpelling(nameOf).protect(userTexts);
}

/** Rewrites the engine's own warnings, which have no count. Those of `context.warn` are the user's text. */
export function respellWarnings(warnings: Warning[]): void {
  const spelling = jobSpelling(() => []);
  for (const warning of warnings) if (warning.count === 0) warning.message = spelling.text(warning.message);
}

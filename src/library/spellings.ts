// What the library calls the options that messages name by their flags.

import { LibrarySpelling } from "../errors/spelling.ts";
import { JOIN_OPTIONS, type JoinInput, type JoinOptions } from "../join/options.ts";
import { Setting } from "../mapreduce/api/configuration.ts";
import type { CompletionOptions } from "../mapreduce/api/job.ts";

const COMPLETION_OPTIONS: string[] = ["trace", "report"] satisfies (keyof CompletionOptions)[];

/** A join's option is its flag in camel case. */
export function joinSpelling(inputs: JoinInput[], options: JoinOptions): LibrarySpelling {
  const spelling = new LibrarySpelling((option) => (Object.hasOwn(JOIN_OPTIONS, option) ? option : undefined));
  return spelling.protect(() => [...inputs, ...Object.values(options).flat()]);
}

/** A job's option is a setting of its configuration, or an option of `waitForCompletion`. */
export function jobSpelling(userTexts: () => unknown[]): LibrarySpelling {
  const nameOf = (option: string): string | undefined =>
    Object.hasOwn(Setting, option)
      ? Setting[option as keyof typeof Setting]
      : COMPLETION_OPTIONS.find((name) => name === option);
  return new LibrarySpelling(nameOf).protect(userTexts);
}

import { LibrarySpelling } from "../errors/spelling.ts";
import { JOIN_OPTIONS, type JoinInput, type JoinOptions } from "../join/options.ts";

/** In the library, a join's option is its flag in camel case. */
export function joinSpelling(inputs: JoinInput[], options: JoinOptions): LibrarySpelling {
  const spelling = new LibrarySpelling((option) => (Object.hasOwn(JOIN_OPTIONS, option) ? option : undefined));
  return spelling.protect(() => [...inputs, ...Object.values(options).flat()]);
}

// Messages are written with the command's flags, such as `--left-on`. The library rewrites them as they leave it.

import { DataError, MrjoinError } from "./errors.ts";

/** Text in double quotes, as `quote` writes it, or in backticks. It is never rewritten. */
const QUOTED = /"(?:[^"\\\n]|\\.)*"|`[^`\n]*`/;
/** A flag that is a whole word, and a placeholder or a number that follows it. */
const FLAG = /(?<=^|[\s(])(--[a-z]+(?:-[a-z]+)*|-d)(?: ([A-Z]+|\d+(?:,\d{3})*))?(?=[,;:.)]*(?:\s|$))/;
const TAKES_PART_IN_REWRITING = /(?:^|[\s(])-[-d]|["`]/;

/** The library's name for an option, given in camel case, or undefined if it has no such option. */
export type OptionNamer = (option: string) => string | undefined;

/** `--max-record` as `maxRecord`. */
function optionOf(flag: string): string {
  return flag === "-d" ? "delimiter" : flag.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
}

/** The messages of an error's causes that mrjoin did not write, such as one that a mapper threw. */
function foreignTexts({ cause }: Error): unknown[] {
  if (cause instanceof MrjoinError) return foreignTexts(cause);
  return cause instanceof Error ? [cause.message, (cause as NodeJS.ErrnoException).path] : [cause];
}

/** Rewrites the flags in messages as the library's names for them, and leaves the user's own text as it is. */
export class LibrarySpelling {
  private readonly sources: (() => unknown[])[] = [];
  private readonly nameOf: OptionNamer;

  constructor(nameOf: OptionNamer) {
    this.nameOf = nameOf;
  }

  /** Adds user's texts that a message may hold without quotes, such as paths. They are listed only when needed. */
  protect(source: () => unknown[]): this {
    this.sources.push(source);
    return this;
  }

  text(message: string, alsoProtected: unknown[] = []): string {
    const kept = [...this.sources.flatMap((source) => source()), ...alsoProtected]
      .filter((text) => typeof text === "string")
      .filter((text) => TAKES_PART_IN_REWRITING.test(text) && message.includes(text))
      .sort((a, b) => b.length - a.length)
      .map((text) => `(?<!\\w)${RegExp.escape(text)}(?![\\w-])`);
    const pattern = new RegExp([...kept, QUOTED.source, FLAG.source].join("|"), "g");
    return message.replace(pattern, (match, flag?: string, value?: string) => {
      const name = flag && this.nameOf(optionOf(flag));
      return name ? `\`${name}${value ? `: ${value.replaceAll(",", "")}` : ""}\`` : match;
    });
  }

  /** Throws `error`, with its message rewritten if it is one of mrjoin's. */
  readonly rethrow = (error: unknown): never => {
    if (!(error instanceof MrjoinError)) throw error;
    const { message, stack } = error;
    const place = error instanceof DataError && message.startsWith(error.file) ? error.file : "";
    error.message = place + this.text(message.slice(place.length), foreignTexts(error));
    error.stack = stack?.replace(message, () => error.message);
    throw error;
  };
}

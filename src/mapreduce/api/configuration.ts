import { wrongArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { currentNameOf } from "./settings.ts";

type Value = string | number | boolean;

/**
 * A job's settings, as strings by name, such as `-D name=value` gives. Typed getters throw on a malformed value.
 * As in Hadoop, an old name such as `mapred.reduce.tasks` stands for the current one.
 */
export class Configuration implements Iterable<[string, string]> {
  private readonly values = new Map<string, string>();

  constructor(initial: Iterable<readonly [string, Value]> | Readonly<Record<string, Value>> = {}) {
    if (typeof initial !== "object" || initial === null)
      throw wrongArgument("a Configuration", "another Configuration, or an object of settings", initial);
    const entries = Symbol.iterator in initial ? (initial as Iterable<[string, Value]>) : Object.entries(initial);
    for (const [name, value] of entries) this.set(name, value);
  }

  set(name: string, value: Value): void {
    if (Object.isFrozen(this)) {
      throw new UsageError("tasks share this configuration and cannot change it; use context.getConfiguration()");
    }
    if (typeof name !== "string") throw wrongArgument("conf.set()", "a setting's name first", name);
    const hasText = value != null && typeof value !== "function" && value.toString !== Object.prototype.toString;
    if (!hasText) throw wrongArgument(`the setting ${quote(name)}`, "a string, a number or a boolean", value);
    this.values.set(currentNameOf(name), String(value));
  }

  get(name: string): string | undefined;
  get(name: string, fallback: string): string;
  get(name: string, fallback?: string): string | undefined {
    return this.values.get(name) ?? this.values.get(currentNameOf(name)) ?? fallback;
  }

  getInt(name: string, fallback: number): number {
    return this.parse(name, fallback, "a whole number", (text) =>
      /^[+-]?\d{1,15}$/.test(text) ? Number(text) : undefined,
    );
  }

  getDouble(name: string, fallback: number): number {
    return this.parse(name, fallback, "a number", (text) =>
      text && !Number.isNaN(Number(text)) ? Number(text) : undefined,
    );
  }

  getBoolean(name: string, fallback: boolean): boolean {
    const read = (text: string): boolean | undefined => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined);
    return this.parse(name, fallback, "true or false", read);
  }

  /** A comma-separated list. */
  getStrings(name: string, ...fallback: string[]): string[] {
    return this.get(name, fallback.join())
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  }

  [Symbol.iterator](): Iterator<[string, string]> {
    return this.values[Symbol.iterator]();
  }

  private parse<T>(name: string, fallback: T, kind: string, read: (text: string) => T | undefined): T {
    const text = this.get(name);
    const value = text === undefined ? fallback : read(text.trim());
    if (value !== undefined) return value;
    if (text === undefined)
      throw new UsageError(`${name} is not set; set it, or pass a default as the second argument`);
    throw new UsageError(`${name} must be ${kind}, not ${quote(text)}`);
  }
}

export { Setting } from "./settings.ts";

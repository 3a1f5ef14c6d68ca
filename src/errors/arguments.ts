// Checks of what JavaScript callers pass, since no compiler has checked it.
import { UsageError } from "./errors.ts";
import { quote } from "./wording.ts";

/** A value with its type, such as `the string "5"` or `an object of class Text`. */
export function describeArgument(value: unknown): string {
  if (value === undefined || value === null) return String(value);
  if (typeof value === "function") return value.name ? `the class or function ${value.name}` : "a function";
  if (typeof value === "object") return `an object of class ${value.constructor?.name ?? "Object"}`;
  return `the ${typeof value} ${typeof value === "string" ? quote(value) : String(value)}`;
}

/** Reads as "`receiver` takes `wanted`, not `found`". */
export function wrongArgument(receiver: string, wanted: string, found: unknown): UsageError {
  return new UsageError(`${receiver} takes ${wanted}, not ${describeArgument(found)}`);
}

/** The `typeof` of each of a class's options. */
type OptionTypes<Options> = Record<keyof Options, "string" | "number" | "boolean" | "object" | "function">;

/** Refuses an option that is unknown or of the wrong type, which would otherwise be ignored. */
export function checkOptions<Options extends object>(
  receiver: string,
  options: Options,
  types: OptionTypes<Options>,
): void {
  const names = Object.keys(types).join(", ");
  if (typeof options !== "object" || options === null) throw wrongArgument(receiver, `{ ${names} }`, options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) throw new UsageError(`${receiver} has no option ${quote(name)}; it has ${names}`);
    const type = types[name as keyof Options];
    if (value !== undefined && typeof value !== type)
      throw wrongArgument(`${receiver}'s \`${name}\``, `a value of type ${type}`, value);
  }
}

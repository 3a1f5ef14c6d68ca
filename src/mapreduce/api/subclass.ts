import { UsageError } from "../../errors/errors.ts";

/** Returns `type` if it extends `base`, and throws otherwise. Jobs are not type-checked when they are loaded. */
export function subclassOf<T>(base: abstract new () => object, type: T): T {
  if (typeof type !== "function" || !(Object.create(type.prototype ?? null) instanceof base)) {
    const found = typeof type === "function" ? type.name : type instanceof Object ? "an object" : String(type);
    throw new UsageError(`a class that extends ${base.name} is needed, not ${found}`);
  }
  // Calling a generator does not run its body, so the job would succeed with no output.
  const generator = ["map", "reduce"].find((name) => /Generator/.test(type.prototype[name]?.constructor.name));
  if (generator)
    throw new UsageError(`${type.name}.${generator}() is a generator; call context.write() instead of yield`);
  return type;
}

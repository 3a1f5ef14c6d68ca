// Jobs are not type-checked when they are loaded, so the setters check what they are given.
import { describeArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";

/** Describes a method that is a generator. Calling one does not run its body, so the job would have no output. */
export function findGenerator(holder: object): string | undefined {
  const isGenerator = (name: string): boolean => /Generator/.test(Reflect.get(holder, name)?.constructor?.name);
  const name = ["setup", "map", "reduce", "cleanup"].find(isGenerator);
  return name && `${name}() is a generator; call context.write() instead of yield`;
}

/** Returns `type` if it extends `base`, and throws otherwise. */
export function subclassOf<T>(base: abstract new () => object, type: T): T {
  if (typeof type === "function" && Object.create(type.prototype ?? null) instanceof base) {
    const problem = findGenerator(type.prototype);
    if (problem) throw new UsageError(`${type.name}.${problem}`);
    return type;
  }
  const found = typeof type === "function" ? type.name || "a function" : describeArgument(type);
  throw new UsageError(`a class that extends ${base.name} is needed, not ${found}`);
}

/** Returns `type` if it is a class, and throws otherwise. */
export function anyClass<T>(type: T): T {
  if (typeof type === "function" && type.prototype) return type;
  throw new UsageError(`a class such as Text is needed, not ${describeArgument(type)}`);
}

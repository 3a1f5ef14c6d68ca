// JavaScript lets a class misspell the method that it means to override, and the inherited one then runs instead.
// The checks look at an instance, since a method may be written as a field.
import { distance } from "fastest-levenshtein";
import { describeArgument } from "../../errors/arguments.ts";
import { JobError } from "../../errors/errors.ts";
import { Mapper } from "./mapper.ts";
import { HashPartitioner, Partitioner } from "./partitioner.ts";
import { Reducer } from "./reducer.ts";
import { findGenerator } from "./subclass.ts";
import { WritableComparator } from "./writable-comparator.ts";

/** What the engine does with one kind of class. */
export interface Role {
  /** The methods that it calls, the main one first, each with the other names that people give it, in lower case. */
  methods: Record<string, string[]>;
  /** Those of them that a class need not have. */
  optional?: string[];
  /** Methods that only Hadoop calls, each with what to do instead. */
  hadoopOnly?: Record<string, string>;
}

const TASK_METHODS = {
  setup: ["configure", "setconf", "init", "initialize", "initialise", "open"],
  cleanup: ["close", "teardown", "finalize", "finish"],
};
const RUN = { run: "move its code to setup(), cleanup() and the method that gets each record or group" };
const READ_SETTINGS = "read the settings where the job is built, and define the class there";
const CONFIGURABLE = { configure: READ_SETTINGS, setConf: READ_SETTINGS };

export const MAPPER: Role = { methods: { map: ["mapper", "reduce"], ...TASK_METHODS }, hadoopOnly: RUN };
export const REDUCER: Role = {
  methods: { reduce: ["reducer", "combine", "combiner", "map"], ...TASK_METHODS },
  hadoopOnly: RUN,
};
export const PARTITIONER: Role = { methods: { getPartition: ["partition"] }, hadoopOnly: CONFIGURABLE };
export const COMPARATOR: Role = { methods: { compare: ["compareto", "comparator"] }, hadoopOnly: CONFIGURABLE };
export const WRITABLE: Role = {
  methods: { write: [], readFields: [], compareTo: [], hashCode: [], toString: [] },
  optional: ["compareTo", "hashCode"],
};

const BASES: unknown[] = [Mapper, Reducer, Partitioner, HashPartitioner, WritableComparator, Object].map(
  (base) => base.prototype,
);
const checkedClasses = new Map<Role, WeakSet<object>>();

interface Method {
  name: string;
  isStatic: boolean;
  parameters: number;
  /** 0 for the instance's own class, 1 for the class that it extends, and so on. */
  depth: number;
}

/** The user's classes that `instance` belongs to, from its own class upwards. */
function prototypesOf(instance: object): object[] {
  const prototype = Object.getPrototypeOf(instance);
  return BASES.includes(prototype) || !prototype ? [] : [prototype, ...prototypesOf(prototype)];
}

function functionsOf(holder: object, isStatic: boolean, depth: number): Method[] {
  return Object.entries(Object.getOwnPropertyDescriptors(holder))
    .filter(([name, { value }]) => name !== "constructor" && typeof value === "function")
    .map(([name, { value }]) => ({ name, isStatic, parameters: value.length, depth }));
}

function resembles(name: string, method: string, otherNames: string[]): boolean {
  const [found, wanted] = [name, method].map((text) => text.toLowerCase().replaceAll("_", ""));
  const edits = distance(found, wanted);
  const isSwap = edits === 2 && [...found].sort().join() === [...wanted].sort().join();
  return edits <= 1 || isSwap || otherNames.includes(found);
}

/** Whether the classes' source refers to a method, which makes it a helper. */
function isHelper({ name }: Method, classes: { name: string }[]): boolean {
  const receivers = ["this", "self", "constructor", ...classes.map((type) => type.name).filter(Boolean)];
  const use = new RegExp(`(${receivers.map(RegExp.escape).join("|")})\\??\\.${RegExp.escape(name)}\\b(?!\\s*=[^=])`);
  return classes.some((type) => use.test(Function.prototype.toString.call(type)));
}

/** What to do about a method, if its name shows that it is meant for the engine. `called` are those that are right. */
function remedyFor({ name, isStatic, depth }: Method, called: Method[], role: Role): string | undefined {
  if (Object.hasOwn(role.hadoopOnly ?? {}, name)) return role.hadoopOnly?.[name];
  const isOverridden = (method: string): boolean => called.some((own) => own.name === method && own.depth <= depth);
  const meant = Object.keys(role.methods).find(
    (method) => !isOverridden(method) && resembles(name, method, role.methods[method]),
  );
  return meant && (isStatic ? `make it a method named ${meant}, not static` : `name it ${meant}()`);
}

/** Describes a method that is meant for the engine, but that the engine would not call. */
function findUncalled(instance: object, role: Role): string | undefined {
  const prototypes = prototypesOf(instance);
  const classes = prototypes.map((prototype) => prototype.constructor);
  const all = [
    ...functionsOf(instance, false, 0),
    ...prototypes.flatMap((prototype, depth) => functionsOf(prototype, false, depth)),
    ...classes.flatMap((type, depth) => functionsOf(type, true, depth)),
  ];
  const called = all.filter(({ name, isStatic }) => !isStatic && Object.hasOwn(role.methods, name));
  const others = all.filter((method) => !called.includes(method));
  for (const method of others) {
    const remedy = remedyFor(method, called, role);
    if (remedy && !isHelper(method, classes)) return `${method.name}() is never called; ${remedy}`;
  }
  const [main] = Object.keys(role.methods);
  if (called.length > 0 && called.every(({ name }) => name !== main) && role !== WRITABLE) {
    // With only setup() or cleanup(), records pass through unchanged, although one method looks ready to take them.
    const meant = others.find((method) => method.parameters > 1 && !isHelper(method, classes));
    return meant && `${meant.name}() is never called, and the class has no ${main}(); name it ${main}()`;
  }
  // A class with no methods at all stands for its base on purpose.
  const stray = called.length === 0 && others.find((method) => !isHelper(method, classes));
  if (!stray) return undefined;
  const wanted = Object.keys(role.methods).map((method) => `${method}()`);
  return `${stray.name}() is never called, and the class overrides nothing that is; override ${wanted.join(" or ")}`;
}

/** Describes a method that the engine would call, but that cannot work. */
function findUnusable(instance: object, role: Role): string | undefined {
  for (const name of Object.keys(role.methods)) {
    const method = Reflect.get(instance, name);
    if (method === undefined && role.optional?.includes(name)) continue;
    if (method === undefined) return `${name}() is missing; add it`;
    if (typeof method !== "function")
      return `${name} must be a method, but is ${describeArgument(method)}; give that field another name`;
    if (role === COMPARATOR && method.length > 2)
      return `${name}() gets two keys, not their bytes; write compare(a, b)`;
  }
  return role === WRITABLE ? undefined : findGenerator(instance);
}

/** Returns `instance`, unless its class has a method that would not do what its author meant. */
export function checkMethods<T extends object>(instance: T, role: Role): T {
  const checked = checkedClasses.getOrInsertComputed(role, () => new WeakSet());
  if (checked.has(instance.constructor)) return instance;
  const problem = findUncalled(instance, role) ?? findUnusable(instance, role);
  if (problem) throw new JobError(`${instance.constructor.name || "(anonymous class)"}.${problem}`);
  checked.add(instance.constructor);
  return instance;
}

// A plug-in for the AssemblyScript compiler that generates bindings for what the kernel exports, so that each
// signature and byte layout is written once. Functions go into the `Loops` interface. Each @unmanaged class becomes a
// JavaScript class with an accessor for each field, in which pointers are numbers.
import { writeFileSync } from "node:fs";
import * as compiler from "assemblyscript";

/** How a DataView reads each type. Any other type must be a pointer. */
const DATA_TYPES: Record<string, string> = {
  bool: "Uint8",
  i32: "Int32",
  u32: "Uint32",
  u64: "BigUint64",
  f64: "Float64",
};
const SCRIPT_TYPES: Record<string, string> = { void: "void", bool: "boolean", u64: "bigint" };

interface Binding {
  code: string;
  declaration: string;
}

function scriptType(type: compiler.Type): string {
  return SCRIPT_TYPES[type.toString()] ?? "number";
}

function accessors({ name, type, memoryOffset }: compiler.Property): string {
  const dataType = type.kind === compiler.TypeKind.Usize ? "Int32" : DATA_TYPES[type.toString()];
  if (!dataType) throw new Error(`cannot generate an accessor for the field ${name}: ${type}`);
  const place = `this.address + ${memoryOffset}`;
  return `
  get ${name}() { return this.kernel.data.get${dataType}(${place}, true)${type.isBooleanValue ? " !== 0" : ""}; }
  set ${name}(value) { this.kernel.data.set${dataType}(${place}, value, true); }`;
}

function bindStruct({ name, members, nextMemoryOffset }: compiler.Class): Binding {
  const properties = [...(members?.values() ?? [])].filter((member) => member instanceof compiler.PropertyPrototype);
  const fields = properties.filter(({ isField }) => isField).map(({ instance }) => instance as compiler.Property);
  const offsets = JSON.stringify(Object.fromEntries(fields.map((field) => [field.name, field.memoryOffset])));
  return {
    code: `export class ${name} {
  static BYTES = ${nextMemoryOffset};
  static OFFSETS = ${offsets};
  constructor(kernel, address) { this.kernel = kernel; this.address = address; }${fields.map(accessors).join("")}
}\n`,
    declaration: `export declare class ${name} {
  static readonly BYTES: ${nextMemoryOffset};
  static readonly OFFSETS: ${offsets};
  constructor(kernel: { data: DataView }, address: number);
  readonly address: number;
${fields.map((field) => `  ${field.name}: ${scriptType(field.type)};\n`).join("")}}\n`,
  };
}

function declareFunction(loop: compiler.Function): string {
  const { parameterTypes, returnType } = loop.signature;
  const parameters = parameterTypes.map((type, at) => `${loop.getParameterName(at)}: ${scriptType(type)}`);
  // WebAssembly returns a boolean as 0 or 1.
  return `  ${loop.name}(${parameters.join(", ")}): ${returnType.isBooleanValue ? "0 | 1" : scriptType(returnType)};\n`;
}

export default class KernelBindings {
  /** The compiler sets this. */
  declare readonly program: compiler.Program;

  afterCompile(): void {
    const { filesByName, resolver } = this.program;
    const entries = [...filesByName.values()].filter(
      ({ source }) => source.sourceKind === compiler.SourceKind.UserEntry,
    );
    const exported = entries.flatMap((file) => [...(file.exports?.values() ?? [])]);
    const structs = exported
      .filter((element) => element instanceof compiler.ClassPrototype)
      .map((element) => bindStruct(resolver.resolveClass(element, null) as compiler.Class));
    const loops = exported
      .filter((element) => element instanceof compiler.FunctionPrototype)
      .map((element) => declareFunction(resolver.resolveFunction(element, null) as compiler.Function));
    writeFileSync("build/kernel-binary.js", structs.map(({ code }) => code).join(""));
    writeFileSync(
      "build/kernel-binary.d.ts",
      `/** The compiled kernel, in base64. */
export declare const binary: string;
export interface Loops {\n${loops.join("")}}
${structs.map(({ declaration }) => declaration).join("")}`,
    );
  }
}

// Runs the byte loops. They are AssemblyScript, in the folders beside this file, and the build compiles them to
// `#kernel-binary`. That module also has a class for each struct that they export, to read and write its fields.
import { binary, type Loops, Results } from "#kernel-binary";
import { EnvironmentError } from "../errors/errors.ts";
import { FIRST_FREE_ADDRESS, RESULTS_ADDRESS, SLACK } from "./layout.ts";
import { foldChar, foldText } from "./unicode.ts";

export interface StructClass<T> {
  new (kernel: Kernel, address: number): T;
  BYTES: number;
}

// Node's types leave WebAssembly to the DOM library, which does not belong in this project.
interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): void;
}
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number; maximum: number }) => Memory;
  Instance: new (module: object, imports: object) => { exports: Loops };
};

const PAGE = 65536;
/** Enough for a row reader. */
const LEAST_MEMORY = 2 * 1024 * 1024;
/** Addresses keep their top bit free. */
const LARGEST_MEMORY = 2 ** 31 - PAGE;
/** Growing makes V8 collect garbage, so it takes enough for the small allocations that follow. */
const SPARE_PAGES = 256;
const ALIGNMENT = 64;

let compiled: object | undefined;

/** V8 surrounds each memory with some 10 GB of address space that it never touches. */
function reserveMemory(initial: number, maximum: number): Memory {
  try {
    return new WebAssembly.Memory({ initial, maximum });
  } catch (cause) {
    throw new EnvironmentError(
      `cannot reserve address space for a thread's buffers; raise ulimit -v or lower --threads`,
      { cause },
    );
  }
}

/** A seed for a hash table. It is random, so that no input can collide on purpose. No order depends on it. */
export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 31);
}

/** Concatenates texts, each prefixed with its size, which is how the kernel stores keys. */
export function sizedTexts(texts: Buffer[]): Buffer {
  return Buffer.concat(texts.flatMap((text) => [new Uint8Array(Int32Array.of(text.length).buffer), text]));
}

/** One thread's instance of the byte loops, and the memory that they work on. */
export class Kernel {
  readonly loops: Loops;
  /** Views of the memory. They are replaced when it grows, so do not keep one across an allocation. */
  bytes!: Buffer;
  words!: Int32Array;
  data!: DataView;
  readonly results: Results = new Results(this, RESULTS_ADDRESS);
  private readonly memory: Memory;
  private readonly maximum: number;
  private free = FIRST_FREE_ADDRESS;

  /** The compiled loops, which one thread can send to another. */
  static get code(): object {
    compiled ??= new WebAssembly.Module(Buffer.from(binary, "base64"));
    return compiled;
  }

  static set code(code: object) {
    compiled = code;
  }

  /**
   * `expected` bytes are there from the start: pages cost nothing until they are touched, while growing slows every
   * typed array in the thread. `largest` bounds the address space, which matters where virtual memory is limited.
   */
  constructor(expected = 0, largest: number = LARGEST_MEMORY) {
    const maximum = Math.ceil(Math.min(largest, LARGEST_MEMORY) / PAGE);
    this.maximum = maximum;
    this.memory = reserveMemory(Math.min(Math.ceil((LEAST_MEMORY + expected) / PAGE), maximum), maximum);
    this.loops = new WebAssembly.Instance(Kernel.code, {
      env: { memory: this.memory },
      fold: { foldChar, foldText: this.foldText.bind(this) },
    }).exports;
    this.renewViews();
  }

  /** The address of `size` zeroed bytes. Memory is never freed: owners reuse what they have. */
  allocate(size: number): number {
    const address = this.free;
    this.free += Math.ceil((size + SLACK) / ALIGNMENT) * ALIGNMENT;
    if (this.free > this.bytes.length) {
      try {
        const needed = Math.ceil(this.free / PAGE);
        this.memory.grow(Math.max(needed, Math.min(this.maximum, needed + SPARE_PAGES)) - this.bytes.length / PAGE);
      } catch (cause) {
        throw new EnvironmentError("a task ran out of memory for its rows; raise --memory", { cause });
      }
      this.renewViews();
    }
    return address;
  }

  /** Allocates a struct. Its fields are 0 unless they are given. */
  create<T extends object>(Struct: StructClass<T>, fields?: Partial<T>): T {
    return Object.assign(new Struct(this, this.allocate(Struct.BYTES)), fields);
  }

  /** The address of a copy of `data`. */
  store(data: Uint8Array | Int32Array): number {
    const address = this.allocate(data.byteLength);
    this.bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), address);
    return address;
  }

  view(address: number, size: number): Buffer {
    return this.bytes.subarray(address, address + size);
  }

  private foldText(start: number, end: number, out: number, keyRules: number): number {
    return out + this.bytes.write(foldText(this.bytes.toString("utf8", start, end), keyRules), out);
  }

  private renewViews(): void {
    this.bytes = Buffer.from(this.memory.buffer);
    this.words = new Int32Array(this.memory.buffer);
    this.data = new DataView(this.memory.buffer);
  }
}

/** A buffer in kernel memory that moves when it must grow. */
export class Region {
  address: number;
  private readonly kernel: Kernel;
  size: number;
  /** The size to grow to at once, for a buffer that starts small because it usually stays small. */
  private readonly fullSize: number;

  constructor(kernel: Kernel, size: number, fullSize = 0) {
    this.kernel = kernel;
    this.size = size;
    this.fullSize = fullSize;
    this.address = kernel.allocate(size);
  }

  /** Makes room for `size` bytes, keeping the first `kept`. */
  ensure(size: number, kept = 0): void {
    if (size <= this.size) return;
    const old = this.address;
    this.size = Math.max(size, size <= this.fullSize ? this.fullSize : 2 * this.size);
    this.address = this.kernel.allocate(this.size);
    this.kernel.bytes.copyWithin(this.address, old, old + kept);
  }
}

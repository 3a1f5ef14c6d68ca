// State that a run's threads share: the next task, the first failure, and whose turn it is to write. Tasks take turns
// at the shared outputs in task order.

// Indexes of 32-bit words. Each thread has two: its current task (HELD), and an earlier one yet to write (KEPT).
const NEXT_TASK = 0;
const FINISHED = 1;
/** The lowest task that failed. Later tasks stop. Earlier ones continue, in case they find an earlier error. */
const FIRST_FAILED = 2;
/** The map task whose start is in NEXT_START. */
const ALIGNED = 3;
/** Counts changes, so that there is one word to wait on. */
const EPOCH = 4;
/** How many threads are writing a task's last bytes to a file. */
const WRITERS = 5;
const HELD = 6;
const KEPT = 7;
const WORDS_PER_THREAD = 2;

// Indexes of 64-bit floats, which one task uses at a time: the next row start, then the size of each shared output.
const NEXT_START = 0;
const OUTPUT_SIZES = 1;
const MAX_OUTPUTS = 7;

const NONE = 0x7fffffff;
/** Passed to `fail` to cancel all tasks. */
export const EVERY_TASK = -1;
/** Checks to make before sleeping. Most waits last microseconds, which is less than waking a thread takes. */
const SPINS = 20_000;

/** Thrown in a task that is cancelled because an earlier task failed or the run was stopped. */
export class Cancelled extends Error {}

/** Converts a position to an integer. As a float, it would make V8 recompile the loops that use it with slower code. */
const fromFloat = Math.trunc;

function wordOf(thread: number, word: number): number {
  return word + WORDS_PER_THREAD * thread;
}

/** A separate function, so that V8 optimises this loop once instead of recompiling its caller several times. */
function spinWhile(words: Int32Array, epoch: number): void {
  for (let spin = 0; spin < SPINS && Atomics.load(words, EPOCH) === epoch; spin++);
}

export class SharedTaskState {
  private readonly words: Int32Array;
  private readonly sizes: Float64Array;
  readonly memory: SharedArrayBuffer;
  private readonly mayBlock: boolean;

  /** `mayBlock` is false on the caller's thread, whose event loop must not be blocked. */
  constructor(memory: SharedArrayBuffer, mayBlock: boolean) {
    this.memory = memory;
    this.mayBlock = mayBlock;
    this.sizes = new Float64Array(memory, 0, OUTPUT_SIZES + MAX_OUTPUTS);
    this.words = new Int32Array(memory, this.sizes.byteLength);
  }

  static create(threads: number): SharedTaskState {
    const bytes = 8 * (OUTPUT_SIZES + MAX_OUTPUTS) + 4 * wordOf(threads, HELD);
    const state = new SharedTaskState(new SharedArrayBuffer(bytes), false);
    state.words[FIRST_FAILED] = NONE;
    return state;
  }

  /** Call while no thread works. `rowStart` is where the rows of the first task start, if that is within a file. */
  beginStage(first = 0, rowStart = 0): void {
    Atomics.store(this.words, FINISHED, 0);
    Atomics.store(this.words, NEXT_TASK, first);
    this.publishEnd(first - 1, rowStart);
    this.words.fill(NONE, HELD);
  }

  get finished(): number {
    return Atomics.load(this.words, FINISHED);
  }

  taskOf(thread: number): number | undefined {
    const task = Atomics.load(this.words, wordOf(thread, HELD));
    return task === NONE ? undefined : task;
  }

  /** The thread's next task, if any of `total` is left. */
  claim(thread: number, total: number): number | undefined {
    // Publish a lower bound on the task number first, so that no later task takes its turn early.
    Atomics.store(this.words, wordOf(thread, HELD), Atomics.load(this.words, NEXT_TASK));
    const task = Atomics.add(this.words, NEXT_TASK, 1);
    const shouldRun = task < total && task < Atomics.load(this.words, FIRST_FAILED);
    this.storeAndWake(wordOf(thread, HELD), shouldRun ? task : NONE);
    return shouldRun ? task : undefined;
  }

  finish(): void {
    Atomics.add(this.words, FINISHED, 1);
  }

  fail(task: number): void {
    let known = Atomics.load(this.words, FIRST_FAILED);
    while (task < known) known = Atomics.compareExchange(this.words, FIRST_FAILED, known, task);
    this.wake();
  }

  assertNotCancelled(task: number): void {
    if (Atomics.load(this.words, FIRST_FAILED) < task) throw new Cancelled();
  }

  /** Where a map task's rows start. Only the previous task can find that, since quotes may hide line breaks. */
  async startOf(task: number): Promise<number> {
    await this.until(task, () => Atomics.load(this.words, ALIGNED) === task);
    return fromFloat(this.sizes[NEXT_START]);
  }

  publishEnd(task: number, end: number): void {
    this.sizes[NEXT_START] = end;
    this.storeAndWake(ALIGNED, task + 1);
  }

  /** Whether every earlier task has passed its turn at the shared outputs. */
  isTurnOf(task: number): boolean {
    for (let word = HELD; word < this.words.length; word++) if (Atomics.load(this.words, word) < task) return false;
    return true;
  }

  turnOf(task: number): Promise<void> {
    return this.until(task, () => this.isTurnOf(task));
  }

  /** Keeps the turn of the thread's task, which writes nothing more, until `passTurn`. The thread may claim another. */
  keepTurn(thread: number, task: number): void {
    // `isTurnOf` reads the two in the other order, and so cannot miss the task in both.
    Atomics.store(this.words, wordOf(thread, KEPT), task);
    Atomics.store(this.words, wordOf(thread, HELD), NONE);
  }

  passTurn(thread: number): void {
    this.storeAndWake(wordOf(thread, KEPT), NONE);
  }

  get isWriting(): boolean {
    return Atomics.load(this.words, WRITERS) > 0;
  }

  whileWriting(write: () => void): void {
    Atomics.add(this.words, WRITERS, 1);
    try {
      write();
    } finally {
      Atomics.sub(this.words, WRITERS, 1);
    }
  }

  /** Reserves `size` bytes of an output and returns their position. Call it only during the task's turn. */
  reserve(output: number, size: number): number {
    this.sizes[OUTPUT_SIZES + output] += size;
    return this.sizes[OUTPUT_SIZES + output] - size;
  }

  private storeAndWake(word: number, value: number): void {
    Atomics.store(this.words, word, value);
    this.wake();
  }

  private wake(): void {
    Atomics.add(this.words, EPOCH, 1);
    Atomics.notify(this.words, EPOCH);
  }

  private async until(task: number, isReady: () => boolean): Promise<void> {
    for (;;) {
      const epoch = Atomics.load(this.words, EPOCH);
      const ready = isReady();
      this.assertNotCancelled(task);
      if (ready) return;
      spinWhile(this.words, epoch);
      if (this.mayBlock) Atomics.wait(this.words, EPOCH, epoch);
      else await Atomics.waitAsync(this.words, EPOCH, epoch).value;
    }
  }
}

// What the threads of a run share: which task is next, whose turn it is, and whether to go on.

// 32-bit words, then two for each thread: the task that it holds, and an earlier one whose turn it keeps.
const NEXT_TASK = 0;
const FINISHED = 1;
/** The lowest task that failed. Later ones stop; earlier ones go on, in case they hold an earlier fault. */
const FIRST_FAILED = 2;
/** The map task whose start is in NEXT_START. */
const ALIGNED = 3;
/** Counts changes, so that there is one word to wait on. */
const EPOCH = 4;
/** How many threads are writing a task's last bytes to a file. */
const WRITERS = 5;
const HELD = 6;
const KEPT = 7;
const LANE_WORDS = 2;

// 64-bit floats, each guarded by a turn. After this one: the size of each shared output.
const NEXT_START = 0;
const OUTPUT_SIZES = 1;
const MAX_OUTPUTS = 7;

const NONE = 0x7fffffff;
/** As a failed task: stop all of them. */
export const EVERY_TASK = -1;
/** Turns pass within microseconds, and waking a thread takes longer than this many checks. */
const SPINS = 20_000;

/** Thrown in a task that is no longer wanted. */
export class Cancelled extends Error {}

/** Left as a float, a position would make V8 recompile every loop that it reaches, for slower arithmetic. */
const fromFloat = Math.trunc;

function wordOf(thread: number, word: number): number {
  return word + LANE_WORDS * thread;
}

/** On its own, so that V8 optimises this loop once and not its caller several times. */
function spinWhile(words: Int32Array, epoch: number): void {
  for (let spin = 0; spin < SPINS && Atomics.load(words, EPOCH) === epoch; spin++);
}

export class SharedTaskState {
  private readonly words: Int32Array;
  private readonly sizes: Float64Array;
  readonly memory: SharedArrayBuffer;
  private readonly mayBlock: boolean;

  /** `mayBlock` is false on the caller's thread, whose event loop must keep turning. */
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
    // Until the claim is known, hold a number no higher, so that no later task takes its turn early.
    Atomics.store(this.words, wordOf(thread, HELD), Atomics.load(this.words, NEXT_TASK));
    const task = Atomics.add(this.words, NEXT_TASK, 1);
    const isWanted = task < total && task < Atomics.load(this.words, FIRST_FAILED);
    this.announce(wordOf(thread, HELD), isWanted ? task : NONE);
    return isWanted ? task : undefined;
  }

  finish(): void {
    Atomics.add(this.words, FINISHED, 1);
  }

  fail(task: number): void {
    let known = Atomics.load(this.words, FIRST_FAILED);
    while (task < known) known = Atomics.compareExchange(this.words, FIRST_FAILED, known, task);
    this.wake();
  }

  assertWanted(task: number): void {
    if (Atomics.load(this.words, FIRST_FAILED) < task) throw new Cancelled();
  }

  /** Where a map task's rows start. Only the task before it can tell, since quotes may hide line breaks. */
  async startOf(task: number): Promise<number> {
    await this.until(task, () => Atomics.load(this.words, ALIGNED) === task);
    return fromFloat(this.sizes[NEXT_START]);
  }

  publishEnd(task: number, end: number): void {
    this.sizes[NEXT_START] = end;
    this.announce(ALIGNED, task + 1);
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
    this.announce(wordOf(thread, KEPT), NONE);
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

  /** Only in turn. Returns where the bytes go. */
  reserve(output: number, size: number): number {
    this.sizes[OUTPUT_SIZES + output] += size;
    return this.sizes[OUTPUT_SIZES + output] - size;
  }

  private announce(word: number, value: number): void {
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
      this.assertWanted(task);
      if (ready) return;
      spinWhile(this.words, epoch);
      if (this.mayBlock) Atomics.wait(this.words, EPOCH, epoch);
      else await Atomics.waitAsync(this.words, EPOCH, epoch).value;
    }
  }
}

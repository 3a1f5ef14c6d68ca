import { createHmac } from "node:crypto";
import { readFileSync, readSync } from "node:fs";
import { EnvironmentError } from "../../../errors/errors.ts";
import { MB } from "../../../errors/sizes.ts";
import { writeFully } from "../../../fs/local/descriptor.ts";
import { DataInput, EndOfData } from "../../../writable/data-input.ts";
import { DataOutput } from "../../../writable/data-output.ts";

// The child's side of org.apache.hadoop.mapred.pipes.BinaryProtocol. A message is a vint code and then its fields:
// vints, and byte strings that start with their length as a vint.
const FROM_HADOOP = {
  START: 0,
  SET_JOB_CONF: 1,
  RUN_MAP: 3,
  RUN_REDUCE: 5,
  REDUCE_KEY: 6,
  REDUCE_VALUE: 7,
  CLOSE: 8,
  AUTHENTICATE: 10,
};
const TO_HADOOP = { PARTITIONED_OUTPUT: 51, PROGRESS: 53, DONE: 54, AUTHENTICATED: 57 };

const HEARTBEAT_MS = 1000;
const PEER = "to Hadoop's task process";

/** A task's link to the Java process that started it. Its calls block. */
export class Pipes {
  /** job.xml and the node's own settings. */
  readonly settings = new Map<string, string>();
  readonly isMap: boolean;
  /** How far the task is, from 0 to 1. */
  progress = (): number => 0;
  private readonly fd: number;
  private input = new DataInput(Buffer.allocUnsafeSlow(MB)).select(0, 0);
  private readonly output = new DataOutput();

  /** Answers Hadoop's challenge on the socket `fd`, and learns which task to run. */
  constructor(fd: number) {
    this.fd = fd;
    const { env } = process;
    // Hadoop 3.4.3 renamed this variable.
    const secretFile = (env.hadoop_pipes_shared_secret_location ??
      env["hadoop.pipes.shared.secret.location"]) as string;
    const [digest] = this.expect(FROM_HADOOP.AUTHENTICATE, (input) => [input.readUTF(), input.readUTF()]);
    const answer = createHmac("sha1", readFileSync(secretFile)).update(digest).digest("base64");
    this.send(TO_HADOOP.AUTHENTICATED, (output) => output.writeUTF(answer));
    this.expect(FROM_HADOOP.START, (input) => input.readVInt());
    this.expect(FROM_HADOOP.SET_JOB_CONF, (input) => {
      for (let left = input.readVInt(); left > 0; left -= 2) this.settings.set(input.readUTF(), input.readUTF());
    });
    this.isMap = this.receive((input) => input.readVInt()) === FROM_HADOOP.RUN_MAP;
    // Skip the split, the number of reducers and the flags, since the settings hold all that a task needs.
    this.receive((input) => [this.isMap && readBytes(input), input.readVInt(), input.readVInt()]);
    setInterval(() => this.sendHeartbeat(), HEARTBEAT_MS).unref();
  }

  /** The task's number among the job's map tasks, or its reduce tasks. */
  get task(): number {
    return Number(this.settings.get("mapreduce.task.partition"));
  }

  /** A reduce task's records, in the order of their keys' bytes. */
  *shuffled(): Generator<{ key: Buffer; value: Buffer }> {
    let key: Buffer = Buffer.alloc(0);
    for (;;) {
      const code = this.receive((input) => input.readVInt());
      if (code === FROM_HADOOP.CLOSE) return;
      if (code === FROM_HADOOP.REDUCE_KEY) key = this.receive(readBytes);
      else if (code === FROM_HADOOP.REDUCE_VALUE) yield { key, value: this.receive(readBytes) };
      else throw unexpected(code);
    }
  }

  /** Hands a map task's record to the shuffle. */
  emit(partition: number, key: Uint8Array, value: Uint8Array): void {
    this.send(TO_HADOOP.PARTITIONED_OUTPUT, (output) => {
      output.writeVInt(partition);
      for (const bytes of [key, value]) {
        output.writeVInt(bytes.length);
        output.write(bytes);
      }
    });
  }

  /** Lets Hadoop commit the task. */
  done(): void {
    this.send(TO_HADOOP.DONE, () => {});
  }

  /** Hadoop kills a task that reports nothing for ten minutes. */
  private sendHeartbeat(): void {
    this.send(TO_HADOOP.PROGRESS, (output) => output.writeFloat(this.progress()));
  }

  private send(code: number, writeFields: (output: DataOutput) => void): void {
    this.output.length = 0;
    this.output.writeVInt(code);
    writeFields(this.output);
    writeFully(PEER, this.fd, this.output.getData(), null);
  }

  private expect<T>(wanted: number, readFields: (input: DataInput) => T): T {
    const code = this.receive((input) => input.readVInt());
    if (code !== wanted) throw unexpected(code);
    return this.receive(readFields);
  }

  /** Runs `read` again, from the same place, until enough bytes have come. */
  private receive<T>(read: (input: DataInput) => T): T {
    for (;;) {
      const { position } = this.input;
      try {
        return read(this.input);
      } catch (error) {
        if (!(error instanceof EndOfData)) throw error;
        this.readMore(position);
      }
    }
  }

  private readMore(keepFrom: number): void {
    const kept = this.input.bytes.subarray(keepFrom, this.input.end);
    if (kept.length === this.input.bytes.length) this.input = new DataInput(Buffer.allocUnsafeSlow(2 * kept.length));
    const { bytes } = this.input;
    kept.copy(bytes);
    const count = readSync(this.fd, bytes, kept.length, bytes.length - kept.length, null);
    if (count === 0) throw new EnvironmentError("Hadoop's task process ended before the task did");
    this.input.select(0, kept.length + count);
  }
}

function readBytes(input: DataInput): Buffer {
  const bytes = input.readBytes(input.readVInt());
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function unexpected(code: number): Error {
  return new EnvironmentError(`Hadoop's task process aborted the task (Pipes message ${code})`);
}

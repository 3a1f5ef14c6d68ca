// Hadoop's helpers for saying where a job reads and writes.
import { wrongArgument } from "../../errors/arguments.ts";
import { UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import { InputFormat, OutputFormat } from "../../format/record-formats.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import type { Class } from "../../writable/writable.ts";
import type { Context } from "./context.ts";
import { type Format, instanceOf } from "./definition.ts";
import { type AnyJob, Job } from "./job.ts";
import { Mapper } from "./mapper.ts";
import type { CompressionCodec } from "./output-codecs.ts";
import { Setting } from "./settings.ts";
import { subclassOf } from "./subclass.ts";

/** Paths come from a job's arguments, so a missing one is the likeliest mistake on the command line. */
function checked(path: string, role: string): string {
  if (typeof path === "string" && path) return path;
  if (path) throw wrongArgument("a job", `a string as its ${role} path`, path);
  throw new UsageError(`the job's ${role} path is missing; give every argument that the job takes`);
}

function checkedJob(job: AnyJob): Job {
  if (job instanceof Job) return job as AnyJob as Job;
  throw wrongArgument("a call that adds an input or an output", "the job first", job);
}

function addInput(anyJob: AnyJob, path: string, own: object = {}): void {
  const job = checkedJob(anyJob);
  job.define({ inputs: [...job.definition.inputs, { path: checked(path, "input"), ...own }] });
}

export class FileInputFormat {
  /** Adds a file, a folder or a glob, to be read with the job's input format and mapper. */
  static addInputPath(job: AnyJob, path: string, ...more: never[]): void {
    if (more.length > 0) {
      throw new UsageError(
        "FileInputFormat.addInputPath() takes the job and one path; call it once for each, or use MultipleInputs",
      );
    }
    addInput(job, path);
  }
}

export class MultipleInputs {
  /** Adds a file, a folder or a glob with a format and a mapper of its own. */
  static addInputPath<K, V, JobVIn, JobKIn, KIn, VIn>(
    job: Job<K, V, JobVIn, JobKIn>,
    path: string,
    format: Format<InputFormat<KIn, VIn>>,
    mapper: Class<Mapper<NoInfer<KIn>, NoInfer<VIn>, NoInfer<K>, NoInfer<V>>>,
  ): void {
    addInput(job, path, { format: instanceOf(InputFormat, format), mapper: subclassOf(Mapper, mapper) });
  }
}

export class FileOutputFormat {
  /** Names the folder that the job creates. */
  static setOutputPath(job: AnyJob, path: string): void {
    checkedJob(job).define({ outputPath: checked(path, "output") });
  }

  /** Compresses the part files, with gzip unless another codec is set. */
  static setCompressOutput(job: AnyJob, compress: boolean): void {
    checkedJob(job).getConfiguration().set(Setting.compress, compress);
  }

  /** Compresses the part files with `GzipCodec` or `ZStandardCodec`. */
  static setOutputCompressorClass(job: AnyJob, codec: CompressionCodec): void {
    FileOutputFormat.setCompressOutput(job, true);
    job.getConfiguration().set(Setting.codec, codec);
  }
}

/** Writes to a job's named outputs: files such as `NAME-r-00000` beside the part files. */
export class MultipleOutputs {
  private readonly context: Context<unknown, unknown>;

  constructor(context: Context<unknown, unknown>) {
    if (typeof context?.writeNamed !== "function") throw wrongArgument("MultipleOutputs", "a task's context", context);
    this.context = context;
  }

  /** Declares an output. The default format is text. */
  static addNamedOutput(anyJob: AnyJob, name: string, format?: Format<OutputFormat>): void {
    const job = checkedJob(anyJob);
    if (typeof name !== "string") throw wrongArgument("addNamedOutput()", "a name after the job", name);
    const { namedOutputs } = job.definition;
    // Some file systems ignore case in file names.
    const isTaken = [MAIN_OUTPUT, ...namedOutputs.keys()].some((taken) => taken.toLowerCase() === name.toLowerCase());
    if (isTaken || !/^[A-Za-z0-9]+$/.test(name)) {
      throw new UsageError(
        `${quote(name)} cannot name an output: use letters and digits, each name once, and not "${MAIN_OUTPUT}"`,
      );
    }
    job.define({ namedOutputs: new Map([...namedOutputs, [name, format && instanceOf(OutputFormat, format)]]) });
  }

  write(name: string, key: unknown, value: unknown, ...more: never[]): void {
    if (typeof name !== "string" || value === undefined || more.length > 0)
      throw new UsageError("MultipleOutputs.write() takes an output's name, a key and a value");
    this.context.writeNamed(name, key, value);
  }

  /** Not needed: outputs are closed with their task. */
  close(): void {}
}

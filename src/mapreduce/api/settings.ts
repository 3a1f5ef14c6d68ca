// The names of settings: those that the engine obeys, those that it must refuse, and Hadoop's old names for both.
// Any other name is the job's own, or tunes Hadoop without changing the output.
import { FormatSetting } from "../../format/record-formats.ts";

/** The settings that the engine obeys. An option of `mrjoin run` is short for the setting of its name. */
export const Setting = {
  ...FormatSetting,
  jobName: "mapreduce.job.name",
  reducers: "mapreduce.job.reduces",
  splitBytes: "mapreduce.input.fileinputformat.split.maxsize",
  leastSplitBytes: "mapreduce.input.fileinputformat.split.minsize",
  sortMegabytes: "mapreduce.task.io.sort.mb",
  mergeWidth: "mapreduce.task.io.sort.factor",
  compress: "mapreduce.output.fileoutputformat.compress",
  codec: "mapreduce.output.fileoutputformat.compress.codec",
  encoding: "mrjoin.encoding",
  maxRecord: "mrjoin.max.record",
  memory: "mrjoin.memory",
  overwrite: "mrjoin.overwrite",
  tempDir: "mrjoin.temp.dir",
  threads: "mrjoin.threads",
  runner: "mapreduce.framework.name",
  queue: "mapreduce.job.queuename",
  cluster: "mrjoin.cluster",
  namenode: "mrjoin.namenode",
  resourcemanager: "mrjoin.resourcemanager",
  user: "mrjoin.user",
  nodeRuntime: "mrjoin.node.runtime",
  mapSize: "mrjoin.map.size",
} as const;

/** The YARN runner reads these from among Hadoop's own properties. */
export const YARN_RUNNER_SETTINGS = ["mrjoin.client.scan.size", "mrjoin.client.unpack.size"];

export interface UnsupportedSetting {
  remedy: string;
  /** The values that ask for what the engine does anyway. */
  harmless?: RegExp;
}

const call = (method: string): UnsupportedSetting => ({ remedy: `call ${method}() in the job instead` });
const FALSE = /^false$/i;
const TRUE = /^true$/i;
const ZERO = /^0$/;
const IN_COMPARATOR = { remedy: "write a WritableComparator, and call setSortComparatorClass() with it" };
const IN_PARTITIONER = { remedy: "write a Partitioner, and call setPartitionerClass() with it" };
const IN_MAPPER = { remedy: "have the mapper or the reducer pick the fields of its keys and values" };
const NO_SKIPPING = { remedy: "catch the error in the mapper or the reducer, and count the record", harmless: ZERO };
const NO_SUBFOLDERS = "subfolders are always read, so name the files with a glob to leave them out";

/**
 * Hadoop's settings that would change a job's output, and that the engine does not obey. A name that ends with a dot
 * stands for all that start with it. To support one, move it to `Setting`.
 */
export const UNSUPPORTED_SETTINGS = new Map<string, UnsupportedSetting>([
  ["fs.defaultFS", { remedy: "start the paths with hdfs://, and use --cluster", harmless: /^(file:\/*|local)$/ }],
  ["mapreduce.input.fileinputformat.inputdir", call("FileInputFormat.addInputPath")],
  ["mapreduce.input.fileinputformat.input.dir.recursive", { remedy: NO_SUBFOLDERS, harmless: TRUE }],
  ["mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", { remedy: NO_SUBFOLDERS, harmless: FALSE }],
  ["mapreduce.input.pathFilter.class", { remedy: "choose the files with a glob" }],
  ["mapreduce.input.multipleinputs.", call("MultipleInputs.addInputPath")],
  ["mapreduce.input.lineinputformat.linespermap", { remedy: `set ${Setting.splitBytes}, in bytes` }],
  ["mapreduce.input.linerecordreader.line.maxlength", { remedy: "have the mapper skip long lines" }],
  ["textinputformat.record.delimiter", { remedy: "a record is a line, which ends with LF, CRLF or CR" }],
  ["mapreduce.job.cache.files", call("addCacheFile")],
  ["mapreduce.job.cache.archives", call("addCacheFile")],

  ["mapreduce.job.inputformat.class", call("setInputFormatClass")],
  ["mapreduce.job.map.class", call("setMapperClass")],
  ["mapreduce.map.output.key.class", call("setMapOutputKeyClass")],
  ["mapreduce.map.output.value.class", call("setMapOutputValueClass")],
  ["mapreduce.job.combine.class", call("setCombinerClass")],
  ["mapreduce.job.combiner.group.comparator.class", { remedy: "a combiner groups keys whose bytes are equal" }],
  ["mapreduce.job.partitioner.class", call("setPartitionerClass")],
  ["mapreduce.job.output.key.comparator.class", call("setSortComparatorClass")],
  ["mapreduce.job.output.group.comparator.class", call("setGroupingComparatorClass")],
  ["mapreduce.job.reduce.class", call("setReducerClass")],
  ["mapreduce.job.output.key.class", call("setOutputKeyClass")],
  ["mapreduce.job.output.value.class", call("setOutputValueClass")],
  ["mapreduce.job.outputformat.class", call("setOutputFormatClass")],
  // Those of Hadoop's first API, which have no newer names.
  ["mapred.input.format.class", call("setInputFormatClass")],
  ["mapred.mapper.class", call("setMapperClass")],
  ["mapred.map.runner.class", call("setMapperClass")],
  ["mapred.combiner.class", call("setCombinerClass")],
  ["mapred.partitioner.class", call("setPartitionerClass")],
  ["mapred.reducer.class", call("setReducerClass")],
  ["mapred.output.format.class", call("setOutputFormatClass")],

  ["mapreduce.partition.keycomparator.options", IN_COMPARATOR],
  ["mapreduce.map.output.key.field.separator", { remedy: "split the key in a Partitioner or a WritableComparator" }],
  ["mapreduce.partition.keypartitioner.options", IN_PARTITIONER],
  ["num.key.fields.for.partition", IN_PARTITIONER],
  ["mapreduce.partition.binarypartitioner.", IN_PARTITIONER],
  ["mapreduce.totalorderpartitioner.", IN_PARTITIONER],
  ["mapreduce.fieldsel.", IN_MAPPER],
  ["stream.map.output.field.separator", IN_MAPPER],
  ["stream.map.input.field.separator", IN_MAPPER],
  ["stream.num.map.output.key.fields", IN_MAPPER],
  ["stream.reduce.output.field.separator", IN_MAPPER],
  ["stream.reduce.input.field.separator", IN_MAPPER],
  ["stream.num.reduce.output.key.fields", IN_MAPPER],
  ["mapreduce.join.expr", { remedy: "join in the reducer, or use mrjoin join" }],

  ["mapreduce.map.skip.maxrecords", NO_SKIPPING],
  ["mapreduce.reduce.skip.maxgroups", NO_SKIPPING],
  ["mapreduce.map.failures.maxpercent", NO_SKIPPING],
  ["mapreduce.reduce.failures.maxpercent", NO_SKIPPING],

  ["mapreduce.output.fileoutputformat.outputdir", call("FileOutputFormat.setOutputPath")],
  ["mapreduce.output.basename", { ...call("MultipleOutputs.addNamedOutput"), harmless: /^part$/ }],
  ["mapreduce.multipleoutputs", call("MultipleOutputs.addNamedOutput")],
  ["mapreduce.output.lazyoutputformat.outputformat", { remedy: "use a named output, which has no empty files" }],
  ["mapreduce.fileoutputcommitter.marksuccessfuljobs", { remedy: "_SUCCESS is always written", harmless: TRUE }],
]);

/** From Hadoop's list of deprecated properties: the old names of the settings above, and of common ones for YARN. */
const NEW_NAMES = new Map([
  ["io.sort.factor", Setting.mergeWidth],
  ["io.sort.mb", Setting.sortMegabytes],
  ["key.value.separator.in.input.line", Setting.inputSeparator],
  ["mapred.job.name", Setting.jobName],
  ["mapred.job.queue.name", Setting.queue],
  ["mapred.max.split.size", Setting.splitBytes],
  ["mapred.min.split.size", Setting.leastSplitBytes],
  ["mapred.output.compress", Setting.compress],
  ["mapred.output.compression.codec", Setting.codec],
  ["mapred.reduce.tasks", Setting.reducers],
  ["mapred.textoutputformat.separator", Setting.outputSeparator],

  ["fs.default.name", "fs.defaultFS"],
  ["map.output.key.field.separator", "mapreduce.map.output.key.field.separator"],
  ["map.output.key.value.fields.spec", "mapreduce.fieldsel.map.output.key.value.fields.spec"],
  ["mapred.binary.partitioner.left.offset", "mapreduce.partition.binarypartitioner.left.offset"],
  ["mapred.binary.partitioner.right.offset", "mapreduce.partition.binarypartitioner.right.offset"],
  ["mapred.cache.archives", "mapreduce.job.cache.archives"],
  ["mapred.cache.files", "mapreduce.job.cache.files"],
  ["mapred.data.field.separator", "mapreduce.fieldsel.data.field.separator"],
  ["mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"],
  ["mapred.input.dir.formats", "mapreduce.input.multipleinputs.dir.formats"],
  ["mapred.input.dir.mappers", "mapreduce.input.multipleinputs.dir.mappers"],
  ["mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"],
  ["mapred.input.pathFilter.class", "mapreduce.input.pathFilter.class"],
  ["mapred.join.expr", "mapreduce.join.expr"],
  ["mapred.lazy.output.format", "mapreduce.output.lazyoutputformat.outputformat"],
  ["mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"],
  ["mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"],
  ["mapred.mapoutput.key.class", "mapreduce.map.output.key.class"],
  ["mapred.mapoutput.value.class", "mapreduce.map.output.value.class"],
  ["mapred.max.map.failures.percent", "mapreduce.map.failures.maxpercent"],
  ["mapred.max.reduce.failures.percent", "mapreduce.reduce.failures.maxpercent"],
  ["mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"],
  ["mapred.output.key.class", "mapreduce.job.output.key.class"],
  ["mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"],
  ["mapred.output.value.class", "mapreduce.job.output.value.class"],
  ["mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"],
  ["mapred.skip.map.max.skip.records", "mapreduce.map.skip.maxrecords"],
  ["mapred.skip.reduce.max.skip.groups", "mapreduce.reduce.skip.maxgroups"],
  ["mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"],
  ["mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"],
  ["mapreduce.combine.class", "mapreduce.job.combine.class"],
  ["mapreduce.inputformat.class", "mapreduce.job.inputformat.class"],
  ["mapreduce.map.class", "mapreduce.job.map.class"],
  ["mapreduce.outputformat.class", "mapreduce.job.outputformat.class"],
  ["mapreduce.partitioner.class", "mapreduce.job.partitioner.class"],
  ["mapreduce.reduce.class", "mapreduce.job.reduce.class"],
  ["reduce.output.key.value.fields.spec", "mapreduce.fieldsel.reduce.output.key.value.fields.spec"],

  ["mapred.job.map.memory.mb", "mapreduce.map.memory.mb"],
  ["mapred.job.priority", "mapreduce.job.priority"],
  ["mapred.job.reduce.memory.mb", "mapreduce.reduce.memory.mb"],
  ["mapred.map.child.env", "mapreduce.map.env"],
  ["mapred.map.max.attempts", "mapreduce.map.maxattempts"],
  ["mapred.map.tasks.speculative.execution", "mapreduce.map.speculative"],
  ["mapred.reduce.child.env", "mapreduce.reduce.env"],
  ["mapred.reduce.max.attempts", "mapreduce.reduce.maxattempts"],
  ["mapred.reduce.tasks.speculative.execution", "mapreduce.reduce.speculative"],
  ["mapred.task.timeout", "mapreduce.task.timeout"],
]);

export function currentNameOf(name: string): string {
  return NEW_NAMES.get(name) ?? name;
}

export function oldNamesOf(name: string): string[] {
  return [...NEW_NAMES.keys()].filter((old) => NEW_NAMES.get(old) === name);
}

// `--trace`: a job's records on their way through the shuffle.

import type { TaskMetrics } from "../engine/metrics/task-metrics.ts";
import { plural } from "../errors/wording.ts";
import {
  MAP_TRACES,
  REDUCE_TRACES,
  type TracedCall,
  type TracedRecord,
  type TracedTask,
} from "../mapreduce/tasks/trace.ts";

function pair({ key, value }: TracedRecord): string {
  return `${key}  ${value}`;
}

function more(shown: unknown[], count: number): string[] {
  return count > shown.length ? [`... and ${plural(count - shown.length, "more record")}`] : [];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function written({ wrote, wroteCount }: TracedCall): string[] {
  const place = ({ partition }: TracedRecord): string => (partition === undefined ? "" : `  -> partition ${partition}`);
  return [...wrote.map((record) => `wrote ${pair(record)}${place(record)}`), ...more(wrote, wroteCount)];
}

/** `describeCall` gives the heading of a call of `map` or `reduce`, and the lines that come before what it wrote. */
function callLines({ calls, isTruncated }: TracedTask, describeCall: (call: TracedCall) => string[]): string[] {
  return calls.flatMap((call) => {
    const [heading, ...given] = call.method ? [`${call.method}()`] : describeCall(call);
    const lines = call.method && call.wroteCount === 0 ? [] : [heading, ...indent([...given, ...written(call)])];
    return isTruncated && call.method === "cleanup" ? ["... later calls are not shown", ...lines] : lines;
  });
}

function mapLines(task: TracedTask): string[] {
  return [`${task.who} on ${task.file}`, ...indent(callLines(task, ({ given }) => [`map ${given[0].value}`]))];
}

function sortLines({ partition, calls, isTruncated }: TracedTask): string[] {
  const records = calls.flatMap(({ given, givenCount }) => [...given.map(pair), ...more(given, givenCount)]);
  return [
    `partition ${partition}${records.length > 0 ? "" : " is empty"}`,
    ...indent([...records, ...(isTruncated ? ["..."] : [])]),
  ];
}

function reduceLines(task: TracedTask): string[] {
  const group = ({ given, givenCount }: TracedCall): string[] => [
    `reduce ${given[0]?.key ?? "..."}  [${[...given.map(({ value }) => value), ...more(given, givenCount)].join(", ")}]`,
  ];
  return [`${task.who} on partition ${task.partition}`, ...indent(callLines(task, group))];
}

export function describeTrace(metrics: TaskMetrics, reducers: number, hasCombiner: boolean): string {
  const [maps, reduces] = [MAP_TRACES, REDUCE_TRACES].map((topic) => metrics.topK(topic).items.map((item) => item[2]));
  const section = (title: string, lines: string[], note = ""): string[] =>
    lines.length > 0 ? [title + note, ...indent(lines), ""] : [];
  const some = reduces.length < reducers ? ` (${reduces.length} of ${plural(reducers, "partition")})` : "";
  return [
    ...section(
      "Map: what each mapper wrote",
      maps.flatMap(mapLines),
      maps.length === MAP_TRACES.capacity ? ` (the first ${maps.length} files)` : "",
    ),
    ...section(
      `Sort: the order in each partition${hasCombiner ? ", after the combiner" : ""}`,
      reduces.flatMap(sortLines),
      some,
    ),
    ...section("Reduce: the groups that each reducer saw", reduces.flatMap(reduceLines), some),
  ].join("\n");
}

// The report sections that joins and jobs share: partition sizes, tasks and counters.

import { PEAK_MEMORY, SPILLED_BYTES, TASK_COUNT, TASKS, type TaskSpan } from "../../engine/metrics/profile.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { REDUCE_STAGE } from "../../engine/program.ts";
import { formatSize } from "../../errors/sizes.ts";
import { plural, withCommas } from "../../errors/wording.ts";
import { orderedCounters } from "../job-summary.ts";
import type { TimelineChart } from "./charts.ts";
import type { Content } from "./markup.ts";
import { chart, note, section, table } from "./page.ts";

function spansIn(metrics: TaskMetrics): TaskSpan[] {
  return metrics
    .topK(TASKS)
    .items.map((item) => item[2])
    .sort((a, b) => a.start - b.start);
}

function formatTime(milliseconds: number): string {
  return milliseconds < 1000
    ? `${Math.round(milliseconds)} ms`
    : `${withCommas(Math.round(milliseconds / 100) / 10)} s`;
}

export function runFigures(metrics: TaskMetrics): Record<string, string> {
  const spans = spansIn(metrics);
  return {
    "Time in tasks": formatTime(Math.max(...spans.map(({ end }) => end)) - spans[0].start),
    "Spilled to disk": formatSize(metrics.sums[SPILLED_BYTES] ?? 0),
    "Peak memory": formatSize(-metrics.topK(PEAK_MEMORY).items[0][0]),
  };
}

function partitionSection(spans: TaskSpan[]): Content {
  const sizes = spans
    .filter(({ stage }) => stage === REDUCE_STAGE)
    .map(({ number, bytes }): [number, number] => [number, bytes]);
  if (sizes.length === 0)
    return section("Partition sizes", note("There was no shuffle: the map tasks wrote the output."));
  const [largest, bytes] = sizes.sort((a, b) => a[0] - b[0]).reduce((most, size) => (size[1] > most[1] ? size : most));
  const mean = sizes.reduce((total, size) => total + size[1], 0) / sizes.length;
  const spread =
    sizes.length > 1 && mean > 0
      ? `; the largest, number ${largest}, is ${(bytes / mean).toFixed(1)} times the mean`
      : "";
  const summary = `${plural(sizes.length, "partition")} of up to ${formatSize(bytes)}${spread}.`;
  return section("Partition sizes", note(summary), chart({ type: "partitions", sizes }, summary));
}

function timelineSection(spans: TaskSpan[], total: number): Content {
  const threads = [...new Set(spans.map(({ thread }) => thread))];
  const since = (time: number): number => Math.round(100 * (time - spans[0].start)) / 100;
  const stages: TimelineChart["stages"] = [...new Set(spans.map(({ stage }) => stage))].map((name) => ({
    name,
    tasks: spans
      .filter(({ stage }) => stage === name)
      .map(({ thread, start, end, number }) => [threads.indexOf(thread), since(start), since(end), number]),
  }));
  const some =
    total > spans.length ? `; the longest ${withCommas(spans.length)} are shown, here and among the partitions` : "";
  const summary = `${plural(total, "task")} on ${plural(threads.length, "thread")}${some}.`;
  return section("Tasks", note(summary), chart({ type: "timeline", threads: threads.length, stages }, summary));
}

export function runSections(metrics: TaskMetrics): Content {
  const spans = spansIn(metrics);
  const counters = orderedCounters(metrics.counters).map(([group, values]) =>
    table(
      [group, ""],
      values.map(([name, value]) => ({ cells: [name, withCommas(value)] })),
    ),
  );
  return [partitionSection(spans), timelineSection(spans, metrics.sums[TASK_COUNT]), section("Counters", counters)];
}

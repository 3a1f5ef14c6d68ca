// The report sections that joins and jobs share: partition sizes, tasks and counters.

import type { TaskSpan } from "../../engine/metrics/profile.ts";
import * as P from "../../engine/metrics/profile.ts";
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
    .topK(P.TASKS)
    .items.map((item) => item[2])
    .sort((a, b) => a.start - b.start);
}

function formatTime(milliseconds: number): string {
  return milliseconds < 1000
    ? `${Math.round(milliseconds)} ms`
    : `${withCommas(Math.round(milliseconds / 100) / 10)} s`;
}

export function runFigures(metrics: TaskMetrics): Record<string, string> {
  const [start, end, memory] = [P.FIRST_START, P.LAST_END, P.PEAK_MEMORY].map((spec) => metrics.topK(spec).items[0][0]);
  return {
    "Time in tasks": formatTime(-end - start),
    "Spilled to disk": formatSize(metrics.sums[P.SPILLED_BYTES] ?? 0),
    "Peak memory": formatSize(-memory),
  };
}

function partitionSection(spans: TaskSpan[], metrics: TaskMetrics): Content {
  const count = metrics.sums[P.PARTITION_COUNT];
  if (!count) return section("Partition sizes", note("There was no shuffle: the map tasks wrote the output."));
  const sizes = spans
    .filter(({ stage }) => stage === REDUCE_STAGE)
    .map(({ number, bytes }): [number, number] => [number, bytes])
    .sort((a, b) => a[0] - b[0]);
  const [[rank, , largest]] = metrics.topK(P.LARGEST_PARTITION).items;
  const bytes = Math.abs(rank);
  const mean = metrics.sums[P.PARTITION_BYTES] / count;
  const spread =
    count > 1 && mean > 0 ? `; the largest, number ${largest}, is ${(bytes / mean).toFixed(1)} times the mean` : "";
  const summary = `${plural(count, "partition")} of up to ${formatSize(bytes)}${spread}.`;
  return section("Partition sizes", note(summary), chart({ type: "partitions", sizes }, summary));
}

function timelineSection(spans: TaskSpan[], { sums }: TaskMetrics): Content {
  const total = sums[P.TASK_COUNT];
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
  const summary = `${plural(total, "task")} on ${plural(sums[P.THREAD_COUNT], "thread")}${some}.`;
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
  return [partitionSection(spans, metrics), timelineSection(spans, metrics), section("Counters", counters)];
}

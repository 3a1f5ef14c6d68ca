// Lists the most frequent keys, and the notable values of single key columns.

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { frequentKeysOf, LISTED_KEYS } from "../exec/key-count-stage.ts";
import { logChannels } from "../exec/key-logs.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { figure, type KeyCount, type UnmatchedKeys } from "./findings.ts";
import { keyParts } from "./key-text.ts";
import type { UnmatchedSample } from "./unmatched-sample.ts";

/** A column's value is worth naming if it is in this share of the unmatched rows, and in this many. */
const NOTABLE_SHARE = 1 / 5;
const NOTABLE_ROWS = 4;

/** The keys that a KeyCountStage found to repeat most in a channel. */
export function countedKeys(metrics: TaskMetrics, channel: string): KeyCount[] {
  return metrics
    .topK(frequentKeysOf(channel))
    .items.map(([rank, key]) => ({ key: keyParts(key), ...figure(-rank, false) }));
}

/** The keys that repeat most. If those are few, any other key has one row, and some from the sample follow. */
function loggedKeys(metrics: TaskMetrics, channel: string, sample: UnmatchedSample): KeyCount[] {
  const repeated = countedKeys(metrics, channel);
  const listed = new Set(repeated.map(({ key }) => JSON.stringify(key)));
  const single = sample.ranked
    .slice(0, LISTED_KEYS)
    .map(([key]) => ({ key: keyParts(key), ...figure(1, false) }))
    .filter(({ key }) => !listed.has(JSON.stringify(key)));
  return [...repeated, ...single].slice(0, LISTED_KEYS);
}

/** The keys of the sample that are frequent enough for it to tell their counts. */
function sampledKeys(sample: UnmatchedSample): KeyCount[] {
  return sample.ranked.slice(0, LISTED_KEYS).flatMap(([key, sampled]) => {
    const rows = sample.figureFor(sampled);
    return rows ? { key: keyParts(key), ...rows } : [];
  });
}

/** The most frequent value of one part of the sample's keys, as a key, if the sample can tell its count. */
function sampledPart(sample: UnmatchedSample, part: number): KeyCount | undefined {
  const counts = new Map<string, number>();
  for (const [at, key] of sample.keys.entries())
    counts.set(key[part], (counts.get(key[part]) ?? 0) + sample.counts[at]);
  const most = Math.max(0, ...counts.values());
  const [value] = counts.entries().find(([, sampled]) => sampled === most) ?? [];
  const rows = sample.hasLongKeys ? undefined : sample.figureFor(most);
  return rows && value !== undefined ? { key: [value], ...rows } : undefined;
}

export function describeUnmatchedKeys(plan: JoinPlan, metrics: TaskMetrics, sample: UnmatchedSample): UnmatchedKeys {
  const { keys: columns, names } = plan.sides[sample.side];
  const logged = plan.loggedSides?.includes(sample.side) ? logChannels(plan, sample.side) : undefined;
  const keys = logged ? loggedKeys(metrics, logged[0], sample) : sampledKeys(sample);
  const examples = logged ? [] : sample.ranked.slice(keys.length, LISTED_KEYS).map(([key]) => keyParts(key));
  const parts = (columns.length > 1 ? columns : []).flatMap((column, part) => {
    const top = logged ? countedKeys(metrics, logged[1 + part])[0] : sampledPart(sample, part);
    if (!top || top.rows < Math.max(NOTABLE_ROWS, NOTABLE_SHARE * sample.total)) return [];
    const { key, ...rows } = top;
    // A value that only one key has says no more than that key does.
    const isShared = sample.keys.filter((other) => other[part] === key[0]).length > 1;
    return isShared ? { column: names[column], value: key[0], ...rows } : [];
  });
  return { keys, examples, parts };
}

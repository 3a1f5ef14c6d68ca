import { Counters, TaskCounter } from "../../engine/metrics/counters.ts";
import { HEAVY_GROUPS } from "../../engine/metrics/profile.ts";
import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import { plural, withCommas } from "../../errors/wording.ts";
import { describeWarning } from "../job-summary.ts";
import { Flow } from "./flow.ts";
import { type Content, html } from "./markup.ts";
import { note, page, section, table, tiles } from "./page.ts";
import { runFigures, runSections } from "./run-sections.ts";

export interface FinishedJob {
  name: string;
  reducers: number;
  metrics: TaskMetrics;
}

function article({ name, reducers, metrics }: FinishedJob): Content {
  // Looking a counter up creates it, so that is done in a copy.
  const counters = new Counters();
  counters.add(metrics.counters.toJSON());
  const [read, mapped, shuffled, groups, reduced] = [
    TaskCounter.MAP_INPUT_RECORDS,
    TaskCounter.MAP_OUTPUT_RECORDS,
    TaskCounter.REDUCE_INPUT_RECORDS,
    TaskCounter.REDUCE_INPUT_GROUPS,
    TaskCounter.REDUCE_OUTPUT_RECORDS,
  ].map((counter) => counters.findCounter(counter).getValue());
  const flow = new Flow();
  flow.add(0, "Input", read, "input");
  flow.add(1, "Mapped", mapped, "input", { Input: Math.min(read, mapped) });
  flow.add(2, "Shuffled", shuffled, "input", { Mapped: Math.min(mapped, shuffled) });
  flow.add(2, "Combined away", Math.max(0, reducers && mapped - shuffled), "aside", { Mapped: mapped - shuffled });
  flow.add(3, "Output", reduced, "good", { Shuffled: Math.min(shuffled, reduced) });
  const heavy = metrics
    .topK(HEAVY_GROUPS)
    .items.map(([rank, key]) => ({ cells: [key, withCommas(-rank)], weight: -rank }));
  const { warnings } = metrics;
  return html`<article><header><h1>${name}</h1>${note(reducers ? `${plural(reducers, "reducer")}, ${plural(groups, "group")}` : "Map tasks only")}</header>${[
    tiles({ "Records written": withCommas(reducers ? reduced : mapped), ...runFigures(metrics) }),
    warnings.length > 0 &&
      html`<ul class="hints">${warnings.map((warning) => html`<li>${describeWarning(warning)}</li>`)}</ul>`,
    section("Records", flow.draw()),
    heavy.length > 0 && section("Heaviest keys", table(["First key of the group", "Records reduced"], heavy)),
    runSections(metrics),
  ]}</article>`;
}

/** One page for the jobs of a chain, in their order. */
export function jobPage(jobs: FinishedJob[]): string {
  return page(jobs.map(({ name }) => name).join(", "), jobs.map(article));
}

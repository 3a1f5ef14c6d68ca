import { plural, withCommas } from "../../errors/wording.ts";
import { Counters, TaskCounter } from "../../job/counters.ts";
import { HEAVY_GROUPS } from "../../job/profile.ts";
import type { Tally } from "../../job/tally.ts";
import { describeWarning } from "../job-summary.ts";
import { Flow } from "./flow.ts";
import { type Content, html } from "./markup.ts";
import { note, page, section, table, tiles } from "./page.ts";
import { runFigures, runSections } from "./run-sections.ts";

export interface FinishedJob {
  name: string;
  reducers: number;
  tally: Tally;
}

function article({ name, reducers, tally }: FinishedJob): Content {
  // Looking a counter up creates it, so that is done in a copy.
  const counters = new Counters();
  counters.add(tally.counters.toJSON());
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
  const heavy = tally
    .shortlist(HEAVY_GROUPS)
    .items.map(([rank, key]) => ({ cells: [key, withCommas(-rank)], weight: -rank }));
  const { warnings } = tally;
  return html`<article><header><h1>${name}</h1>${note(reducers ? `${plural(reducers, "reducer")}, ${plural(groups, "group")}` : "Map tasks only")}</header>${[
    tiles({ "Records written": withCommas(reducers ? reduced : mapped), ...runFigures(tally) }),
    warnings.length > 0 &&
      html`<ul class="hints">${warnings.map((warning) => html`<li>${describeWarning(warning)}</li>`)}</ul>`,
    section("Records", flow.draw()),
    heavy.length > 0 && section("Heaviest keys", table(["First key of the group", "Records"], heavy)),
    runSections(tally),
  ]}</article>`;
}

/** One page for the jobs of a chain, in their order. */
export function jobPage(jobs: FinishedJob[]): string {
  return page(jobs.map(({ name }) => name).join(", "), jobs.map(article));
}

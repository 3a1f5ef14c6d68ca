// A run that reads JSON files only to find their columns.

import type { TaskMetrics } from "../../engine/metrics/task-metrics.ts";
import type { TopKSpec } from "../../engine/metrics/top-k.ts";
import type { Program, Stage, TaskInput, Workspace } from "../../engine/program.ts";
import { openReader } from "../../format/formats.ts";
import { FieldSurvey, type SurveyOptions, type SurveyTotals } from "../../format/json/field-survey.ts";
import { LARGE_BATCH } from "../../format/read-buffers.ts";

/** What was found in one side. Each thread has totals of its own. */
export interface Findings {
  fields: string[];
  totals: SurveyTotals[];
}

/** The fields that a task was the first of its thread to meet, or a thread's totals. */
type Report = readonly [task: number, tie: "", found: Findings];

function reportsOf(side: number): TopKSpec<Report> {
  return { name: `fields of side ${side}`, capacity: Number.MAX_SAFE_INTEGER };
}

/** A thread runs its tasks in order, so the task that holds a field's first appearance reports it. */
export function findingsIn(metrics: TaskMetrics, side: number): Findings {
  const reports = metrics.topK(reportsOf(side)).items.map(([, , found]) => found);
  const fields = [...new Set(reports.flatMap((found) => found.fields))];
  return { fields, totals: reports.flatMap((found) => found.totals) };
}

function surveyStage(sides: SurveyOptions[], { readBuffers, metrics }: Workspace): Stage {
  readBuffers.batchSize = LARGE_BATCH;
  const surveys = sides.map((options) => new FieldSurvey(options, readBuffers));
  return {
    async run(task) {
      const { split, reader } = task.input as TaskInput;
      const { input, followers = [] } = split.file;
      const survey = surveys[input];
      const known = survey.fields.length;
      await survey.read(reader, task.pause);
      for (const file of followers) {
        using follower = await openReader(file, readBuffers);
        await survey.read(follower, task.pause);
      }
      const fields = survey.fields.slice(known);
      if (fields.length > 0) metrics.topK(reportsOf(input)).add([task.number, "", { fields, totals: [] }]);
    },
    cleanup() {
      for (const [side, { totals }] of surveys.entries())
        metrics.topK(reportsOf(side)).add([0, "", { fields: [], totals: [totals] }]);
    },
  };
}

export function createProgram(sides: SurveyOptions[]): Program {
  return { stage: (_name, workspace) => surveyStage(sides, workspace) };
}

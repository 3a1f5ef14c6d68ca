// The join as a program for the engine: the stages that a plan needs, and each one's code.

import {
  MAP_STAGE,
  type Program,
  REDUCE_STAGE,
  type Schedule,
  type Stage,
  type StagePlan,
  type Workspace,
} from "../../engine/program.ts";
import { groupSmallFiles } from "../../format/splits.ts";
import { MAIN_OUTPUT } from "../../fs/output-committer.ts";
import { SIDE_NAMES } from "../options.ts";
import type { JoinBudget } from "../plan/budget.ts";
import { UNMATCHED_OUTPUTS } from "../plan/output-formats.ts";
import type { JoinPlan } from "../plan/plan.ts";
import { passThroughRules } from "../plan/row-rules.ts";
import { outputSplitters } from "../plan/splitters.ts";
import { Broadcast, HITS, MARKS } from "./broadcast.ts";
import { initialBufferBytes, JoinBuffers } from "./join-buffers.ts";
import { Joiner } from "./joiner.ts";
import { DuplicateErrorStage, KeyCheckStage, REPEATS } from "./key-check.ts";
import { KeyCountStage } from "./key-count-stage.ts";
import { logBytes, logChannels, logPartitions } from "./key-logs.ts";
import { ROWS } from "./outputs.ts";
import { mostCopiesOfAColumn } from "./packer.ts";
import { HashJoin, SortJoin } from "./part-joins.ts";
import { PartitionStage } from "./partition-stage.ts";
import { type Partitioning, partitionCount } from "./partition-writer.ts";
import { handlePart, type Part } from "./parts.ts";
import { SKETCHES, sketchBytes, sketchStage } from "./size-guard.ts";

const FINISH_STAGE = "finish";
const CHECK_STAGE = "check";
const DUPLICATES_STAGE = "duplicates";
const SORT_STAGE = "sort";
const ESTIMATE_STAGE = "estimate";
const COUNT_STAGE = "count";
/** A write may exceed the output buffer's size by its last row. One that ends in a long row is not worth a copy. */
const COPIED_WRITE_FACTOR = 9 / 8;

function loggedChannels(plan: JoinPlan): string[] {
  return plan.loggedSides?.flatMap((side) => logChannels(plan, side)) ?? [];
}

function partitioningOf(plan: JoinPlan): Partitioning {
  return plan.strategy === "sort" ? plan.splitters : plan.partitions;
}

export function scheduleOf(plan: JoinPlan, budget: JoinBudget): Schedule {
  const isBroadcast = plan.strategy === "broadcast";
  const stages: StagePlan[] = [
    isBroadcast
      ? { name: FINISH_STAGE, tasks: 1, channels: [MARKS, HITS], placement: "client" }
      : { name: REDUCE_STAGE, tasks: partitionCount(partitioningOf(plan)), channels: [...SIDE_NAMES] },
  ];
  if (plan.uniqueSides.length > 0) stages.unshift({ ...stages[0], name: CHECK_STAGE });
  if (sketchBytes(plan) > 0) stages.unshift({ name: ESTIMATE_STAGE, tasks: 1, channels: SKETCHES });
  if (plan.checksKeys) stages.push({ name: DUPLICATES_STAGE, tasks: 1, channels: [REPEATS] });
  if (plan.sortsOutput)
    stages.push({ name: SORT_STAGE, tasks: partitionCount(outputSplitters(plan)), channels: [ROWS] });
  if (plan.loggedSides?.length)
    stages.push({ name: COUNT_STAGE, tasks: logPartitions(plan), channels: loggedChannels(plan) });
  const files = plan.sides.flatMap((side, at) => (isBroadcast && at === plan.build ? [] : side.files));
  return {
    files: groupSmallFiles(files, plan.sizes.split),
    splitBytes: plan.sizes.split,
    recordLimit: budget.recordLimitFor(mostCopiesOfAColumn(plan)),
    garbageBytes: budget.garbageBytes,
    largestCopiedWrite: plan.sizes.output * COPIED_WRITE_FACTOR,
    kernelBytes: initialBufferBytes(plan) + logBytes(plan) + sketchBytes(plan),
    stages,
  };
}

function reduceStage(buffers: JoinBuffers): Stage {
  const { plan, joiner, outputs } = buffers;
  const handler = new (plan.strategy === "sort" ? SortJoin : HashJoin)(buffers, joiner);
  return {
    async run(task) {
      outputs.begin(task, [...UNMATCHED_OUTPUTS, MAIN_OUTPUT], task.number === 0, plan.sortsOutput);
      joiner.keyStats.startTask(task.number);
      await handlePart(buffers, joiner, task, SIDE_NAMES.map((side) => task.segments(side)) as Part, handler);
      await outputs.end();
    },
    cleanup: () => buffers.reportKeys(),
  };
}

/** Sorts the output rows, by running them through a sort join whose right side is empty. */
function sortStage(buffers: JoinBuffers): Stage {
  const joiner = new Joiner(buffers.kernel, passThroughRules(), buffers.outputs);
  const handler = new SortJoin(buffers, joiner);
  return {
    async run(task) {
      buffers.outputs.begin(task, [MAIN_OUTPUT], task.number === 0, false);
      await handlePart(buffers, joiner, task, [task.segments(ROWS), []], handler);
      await buffers.outputs.end();
    },
  };
}

export function createProgram(plan: JoinPlan): Program {
  let buffers: JoinBuffers | undefined;
  let broadcast: Broadcast;
  return {
    stage(name: string, workspace: Workspace): Stage {
      if (buffers?.workspace !== workspace) {
        buffers = new JoinBuffers(plan, workspace);
        broadcast = new Broadcast(buffers);
      }
      if (name === MAP_STAGE)
        return plan.strategy === "broadcast" ? broadcast.probeStage : new PartitionStage(buffers, partitioningOf(plan));
      if (name === FINISH_STAGE) return broadcast.finishStage;
      if (name === CHECK_STAGE) return new KeyCheckStage(buffers);
      if (name === ESTIMATE_STAGE) return sketchStage(buffers);
      if (name === COUNT_STAGE) return new KeyCountStage(buffers, loggedChannels(plan));
      if (name === REDUCE_STAGE && plan.countsKeys) return new KeyCountStage(buffers, SIDE_NAMES);
      if (name === REDUCE_STAGE) return plan.checksKeys ? new KeyCheckStage(buffers) : reduceStage(buffers);
      return name === DUPLICATES_STAGE ? new DuplicateErrorStage(buffers) : sortStage(buffers);
    },
  };
}

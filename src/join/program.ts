// The join as a program for the engine: the stages that a plan needs, and each one's code.
import type { RecordLimit } from "../format/layout.ts";
import { groupSmallFiles } from "../format/splits.ts";
import { MAIN_OUTPUT } from "../job/paths.ts";
import {
  MAP_STAGE,
  type Program,
  REDUCE_STAGE,
  type ReduceStage,
  type Schedule,
  type Stage,
  type Workspace,
} from "../job/program.ts";
import type { JoinPlan } from "./plan/plan.ts";
import { SIDE_NAMES } from "./plan/request.ts";
import { passThroughRules, UNMATCHED_OUTPUTS } from "./plan/row-rules.ts";
import { outputSplitters } from "./plan/splitters.ts";
import { Broadcast, HITS, MARKS } from "./tasks/broadcast.ts";
import { Joiner } from "./tasks/joiner.ts";
import { KeyCheckStage, REPEATS, VerdictStage } from "./tasks/key-check.ts";
import { ROWS } from "./tasks/outputs.ts";
import { HashJoin, SortJoin } from "./tasks/part-joins.ts";
import { PartitionStage } from "./tasks/partition-stage.ts";
import { divide, type Part } from "./tasks/parts.ts";
import { type Partitioning, partitionCount } from "./tasks/scatter.ts";
import { initialToolkitBytes, Toolkit, toolkitBytes } from "./tasks/toolkit.ts";

const SETTLE = "settle";
const SCREEN = "check";
const VERDICT = "verdict";
const SORT = "sort";

function partitioningOf(plan: JoinPlan): Partitioning {
  return plan.strategy === "sort" ? plan.splitters : plan.partitions;
}

export function scheduleOf(plan: JoinPlan, recordLimit: RecordLimit): Schedule {
  const isBroadcast = plan.strategy === "broadcast";
  const stages: ReduceStage[] = [
    isBroadcast
      ? { name: SETTLE, partitions: 1, channels: [MARKS, HITS], isLight: true }
      : { name: REDUCE_STAGE, partitions: partitionCount(partitioningOf(plan)), channels: [...SIDE_NAMES] },
  ];
  if (plan.screens.length > 0) stages.unshift({ ...stages[0], name: SCREEN });
  if (plan.checksKeys) stages.push({ name: VERDICT, partitions: 1, channels: [REPEATS] });
  if (plan.sortsOutput)
    stages.push({ name: SORT, partitions: partitionCount(outputSplitters(plan)), channels: [ROWS] });
  const files = plan.sides.flatMap((side, at) => (isBroadcast && at === plan.build ? [] : side.files));
  return {
    files: groupSmallFiles(files, plan.sizes.split),
    splitBytes: plan.sizes.split,
    recordLimit,
    initialKernelBytes: initialToolkitBytes(plan),
    kernelBytes: toolkitBytes(plan),
    stages,
  };
}

function reduceStage(kit: Toolkit): Stage {
  const { plan, joiner, outputs } = kit;
  const handler = new (plan.strategy === "sort" ? SortJoin : HashJoin)(kit, joiner);
  return {
    async run(task) {
      outputs.begin(task, [...UNMATCHED_OUTPUTS, MAIN_OUTPUT], task.number === 0, plan.sortsOutput);
      joiner.observer.begin(task.number);
      await divide(kit, joiner, task, SIDE_NAMES.map((side) => task.segments(side)) as Part, handler);
      await outputs.end();
    },
    cleanup: () => joiner.observer.report(kit.workspace.tally),
  };
}

/** Sorts finished rows, as a sort join of them with nothing. */
function sortStage(kit: Toolkit): Stage {
  const joiner = new Joiner(kit.kernel, passThroughRules(), kit.outputs);
  const handler = new SortJoin(kit, joiner);
  return {
    async run(task) {
      kit.outputs.begin(task, [MAIN_OUTPUT], task.number === 0, false);
      await divide(kit, joiner, task, [task.segments(ROWS), []], handler);
      await kit.outputs.end();
    },
  };
}

export function createJoinProgram(plan: JoinPlan): Program {
  let kit: Toolkit | undefined;
  let broadcast: Broadcast;
  return {
    stage(name: string, workspace: Workspace): Stage {
      if (kit?.workspace !== workspace) {
        kit = new Toolkit(plan, workspace);
        broadcast = new Broadcast(kit);
      }
      if (name === MAP_STAGE)
        return plan.strategy === "broadcast" ? broadcast.probeStage : new PartitionStage(kit, partitioningOf(plan));
      if (name === SETTLE) return broadcast.settleStage;
      if (name === SCREEN) return new KeyCheckStage(kit);
      if (name === REDUCE_STAGE) return plan.checksKeys ? new KeyCheckStage(kit) : reduceStage(kit);
      return name === VERDICT ? new VerdictStage(kit) : sortStage(kit);
    },
  };
}

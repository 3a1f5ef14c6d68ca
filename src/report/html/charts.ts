// What a page's charts show. The page carries it as JSON for browser/main.ts to draw.

/** Decides a colour. */
export type Tone = "input" | "good" | "bad" | "aside";

export interface FlowChart {
  type: "flow";
  /** `column` counts from the left. */
  nodes: { name: string; caption: string; tone: Tone; column: number }[];
  links: { source: string; target: string; value: number }[];
}

export interface PartitionChart {
  type: "partitions";
  sizes: [partition: number, bytes: number][];
}

export interface TimelineChart {
  type: "timeline";
  threads: number;
  /** Times are milliseconds from the first task's start. */
  stages: { name: string; tasks: [thread: number, start: number, end: number, number: number][] }[];
}

export type Chart = FlowChart | PartitionChart | TimelineChart;

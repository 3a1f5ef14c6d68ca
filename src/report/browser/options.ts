// Each kind of chart, in the terms of Apache ECharts.
import type { CustomSeriesRenderItem, EChartsCoreOption } from "echarts";
import { formatSize } from "../../errors/sizes.ts";
import { withCommas } from "../../errors/wording.ts";
import type { Chart, FlowChart, PartitionChart, TimelineChart } from "../html/charts.ts";

const STAGE_COLOURS = ["input", "good", "bad", "aside"];
const GRID = { left: 0, right: 16, top: 12, bottom: 0, outerBoundsMode: "same" };

/** A colour from the style sheet, in the current colour scheme. */
function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function axis(options: object, formatter?: (value: number) => string): object {
  const lineStyle = { color: colour("line") };
  const axisLabel = { color: colour("muted"), hideOverlap: true, formatter };
  return { axisLabel, axisLine: { lineStyle }, axisTick: { show: false }, splitLine: { lineStyle }, ...options };
}

function flow({ nodes, links }: FlowChart): EChartsCoreOption {
  const last = Math.max(...nodes.map(({ column }) => column));
  const data = nodes.map(({ name, caption, tone, column }) => ({
    name,
    depth: column,
    itemStyle: { color: colour(tone) },
    label: { position: column === last ? "left" : "right", formatter: () => `${name}\n${caption}` },
  }));
  const label = { color: colour("text"), textBorderWidth: 0, lineHeight: 15 };
  const shape = { left: 0, right: 0, top: 16, bottom: 16, nodeWidth: 10, nodeGap: 32, layoutIterations: 0 };
  const lineStyle = { color: "target", opacity: 0.25 };
  return { series: { type: "sankey", silent: true, data, links, label, lineStyle, ...shape } };
}

function partitions({ sizes }: PartitionChart): EChartsCoreOption {
  // Ticks at powers of two are round in binary units.
  const interval = 2 ** Math.ceil(Math.log2(Math.max(4, ...sizes.map(([, bytes]) => bytes)) / 4));
  const max = ({ max }: { max: number }): number => Math.ceil(max / interval) * interval;
  return {
    grid: GRID,
    tooltip: { trigger: "axis", renderMode: "richText", confine: true, valueFormatter: formatSize },
    xAxis: axis({ type: "category", data: sizes.map(([partition]) => partition) }),
    yAxis: axis({ type: "value", interval, max }, formatSize),
    series: { type: "bar", data: sizes.map(([, bytes]) => bytes), color: colour("input"), barMaxWidth: 48 },
  };
}

const taskBar: CustomSeriesRenderItem = (_, api) => {
  const [[x, y], [end]] = [1, 2].map((time) => api.coord([api.value(time), api.value(0)]));
  const height = 0.7 * ((api.size?.([0, 1]) ?? []) as number[])[1];
  // The gap tells neighbours apart, where there is room for it.
  const shape = { x, y: y - height / 2, width: Math.max(1, end - x - 1), height };
  return { type: "rect", shape, style: { fill: api.visual("color") as string } };
};

function timeline({ threads, stages }: TimelineChart): EChartsCoreOption {
  const describe = ({ seriesName, value: [, start, end, number] }: { seriesName: string; value: number[] }): string =>
    `${seriesName} task ${number}: ${withCommas(Number((end - start).toFixed(1)))} ms`;
  return {
    grid: { ...GRID, top: 32 },
    legend: { top: 0, left: 0, textStyle: { color: colour("text") } },
    tooltip: { renderMode: "richText", confine: true, formatter: describe },
    xAxis: axis({ type: "value" }, (time) => (time < 1000 ? `${time} ms` : `${time / 1000} s`)),
    yAxis: axis({
      type: "category",
      inverse: true,
      data: Array.from({ length: threads }, (_, at) => `thread ${at + 1}`),
    }),
    series: stages.map(({ name, tasks }, at) => ({
      type: "custom",
      name,
      data: tasks,
      renderItem: taskBar,
      encode: { x: [1, 2], y: 0 },
      color: colour(STAGE_COLOURS[at % STAGE_COLOURS.length]),
    })),
  };
}

export function heightOf(chart: Chart): number {
  if (chart.type === "flow") return 120 + 36 * chart.nodes.length;
  return chart.type === "timeline" ? Math.min(640, 64 + 32 * chart.threads) : 200;
}

export function optionsOf(chart: Chart): EChartsCoreOption {
  const options = chart.type === "flow" ? flow(chart) : chart.type === "timeline" ? timeline(chart) : partitions(chart);
  return { animation: false, textStyle: { fontFamily: getComputedStyle(document.body).fontFamily }, ...options };
}

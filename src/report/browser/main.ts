// Runs in a report's page: draws its charts, and again whenever the width or the colour scheme changes.
import { BarChart, CustomChart, SankeyChart } from "echarts/charts";
import { GridComponent, LegendComponent, TooltipComponent } from "echarts/components";
import { init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import type { Chart } from "../html/charts.ts";
import { heightOf, optionsOf } from "./options.ts";

use([BarChart, CustomChart, SankeyChart, GridComponent, LegendComponent, TooltipComponent, SVGRenderer]);

for (const element of document.querySelectorAll<HTMLElement>("[data-chart]")) {
  const chart: Chart = JSON.parse(element.dataset.chart as string);
  element.style.height = `${heightOf(chart)}px`;
  const drawing = init(element, undefined, { renderer: "svg" });
  const draw = (): void => {
    drawing.resize();
    drawing.setOption(optionsOf(chart), true);
  };
  new ResizeObserver(draw).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

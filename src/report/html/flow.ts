import { withCommas } from "../../errors/wording.ts";
import type { FlowChart, Tone } from "./charts.ts";
import type { Content } from "./markup.ts";
import { chart, note } from "./page.ts";

/** Builds a Sankey chart of rows that flow from left to right. Nodes without rows are left out. */
export class Flow {
  private readonly nodes: FlowChart["nodes"] = [];
  private readonly links: FlowChart["links"] = [];

  /** `sources` are the rows that come from earlier nodes, by their names. Several `rows` are shown as a sum. */
  add(column: number, name: string, rows: number | number[], tone: Tone, sources: Record<string, number> = {}): void {
    const terms = [rows].flat();
    if (terms.every((term) => term === 0)) return;
    this.nodes.push({ name, caption: terms.map(withCommas).join(" + "), tone, column });
    for (const [source, value] of Object.entries(sources))
      if (value > 0 && this.nodes.some((node) => node.name === source))
        this.links.push({ source, target: name, value });
  }

  draw(): Content {
    const { nodes, links } = this;
    const summary = nodes.map(({ name, caption }) => `${name}: ${caption}`).join("; ");
    return links.length > 0 ? chart({ type: "flow", nodes, links }, summary) : note("There were no rows.");
  }
}

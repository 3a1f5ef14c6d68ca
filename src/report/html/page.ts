// The frame of a report, and the pieces that its sections are made of.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { BUILD_FOLDER } from "../../engine/package-files.ts";
import type { Chart } from "./charts.ts";
import { type Content, html, Markup } from "./markup.ts";

/** The build makes these from browser/. */
function asset(name: string): string {
  return readFileSync(new URL(`./report/${name}`, BUILD_FOLDER), "utf8");
}

export function section(title: string, ...content: Content[]): Markup {
  return html`<section><h2>${title}</h2>${content}</section>`;
}

export function note(text: string): Markup {
  return html`<p class="note">${text}</p>`;
}

/** `summary` is the chart's text alternative, for screen readers. */
export function chart(data: Chart, summary: string): Markup {
  return html`<div class="chart" role="img" aria-label="${summary}" data-chart="${JSON.stringify(data)}"></div>`;
}

export function tiles(figures: Record<string, string>): Markup {
  return html`<dl class="tiles">${Object.entries(figures).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** The first column names a row, and the others are figures. Each row has a bar as long as its `weight`, if it has one. */
export function table(headings: string[], rows: { cells: string[]; weight?: number }[]): Content {
  const most = Math.max(...rows.map(({ weight = 0 }) => weight));
  const body = rows.map(({ cells: [name, ...figures], weight }) => {
    const bar = weight !== undefined && html`<progress aria-hidden="true" value="${weight}" max="${most}"></progress>`;
    return html`<tr><th scope="row">${name}${bar}</th>${figures.map((figure) => html`<td>${figure}</td>`)}</tr>`;
  });
  return (
    rows.length > 0 &&
    html`<table><thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead><tbody>${body}</tbody></table>`
  );
}

/** A whole page. Its policy lets it load nothing, and run only its own script. */
export function page(title: string, content: Content): string {
  const script = asset("main.js");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} - mrjoin</title>
<style>${new Markup(asset("style.css"))}</style>
</head>
<body>
<main>${content}</main>
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}

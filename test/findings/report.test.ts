import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { command, lines } from "../join/support.ts";
import { fixture, mrjoin, runJob, WORD_COUNT } from "../support/command.ts";
import { scratch } from "../support/files.ts";

const CHROMIUM = ["chromium", "chromium-browser"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

const MARKUP = "</script><img src=x onerror=alert(1)>&amp;'";
const FILES = {
  "<b>.csv": `k,v\n${lines(600, (at) => `${[MARKUP, "W".repeat(200), "UPPER", "twice", `k${at}`][at % 5]},${at}`)}`,
  "r.csv": `k,w\nupper,1\ntwice,2\ntwice,3\n${lines(600, (at) => `k${at},4`)}`,
};
const JOIN = ["<b>.csv", "r.csv", "--on", "k", "--left", "--strategy", "hash", "-q", "--report", "report.html"];

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  }, 180_000);
  afterAll(() => browser?.close(), 180_000);

  /** Opens a report offline. The test fails if the page asks for anything, or has any error. */
  async function open(folder, options) {
    const page = await browser.newPage({ offline: true, ...options });
    const url = pathToFileURL(join(folder, "report.html")).href;
    const mishaps = [];
    page.on("request", (request) => request.url() === url || mishaps.push(request.url()));
    page.on("console", (message) => mishaps.push(message.text()));
    page.on("pageerror", (error) => mishaps.push(error.message));
    onTestFinished(() => page.close().then(() => expect(mishaps).toEqual([])));
    await page.goto(url);
    await page.locator(".chart").last().locator("text").first().waitFor();
    const section = (title) =>
      page.locator("section", { has: page.getByRole("heading", { name: title, exact: true }) });
    return { page, section, labels: (title) => section(title).locator("svg text").allTextContents() };
  }

  test("a join's page shows its rows, hints, keys and run, with cells as text", async () => {
    const { page, section, labels } = await open((await command(FILES, JOIN)).folder);
    expect(await page.locator("h1").innerText()).toBe("<b>.csv joined with r.csv");
    expect((await labels("Rows")).join(" ")).toBe(
      "Left 600 Right 603 Left unmatched 360 Matched 240 + 122 Right unmatched 481 Output 720",
    );
    expect(await page.locator(".hints").innerText()).toBe("120 more rows would match with --ignore-case");
    expect(await section("Unmatched keys").innerText()).toContain(MARKUP);
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await section("Repeated keys").innerText()).toMatch(/"twice"\s+120\s+2\s+240/);
    expect(await section("Heaviest keys").innerText()).toMatch(/"UPPER"\s+120/);
    expect(await section("Partition sizes").innerText()).toContain("1 partition of up to");
    expect(await labels("Tasks")).toEqual(expect.arrayContaining(["map", "reduce", "thread 1"]));
    expect(await page.locator(".tiles").innerText()).toMatch(/Spilled to disk\s+[\d.]+ KB\s+Peak memory\s+[\d.]+ MB/);
    expect(await section("Counters").innerText()).toMatch(/output rows\s+720/);
  });

  test("it fits a phone, and its charts follow a change to dark mode", async () => {
    const { page } = await open((await command(FILES, JOIN)).folder, { viewport: { width: 360, height: 700 } });
    const overhang = () =>
      [...document.querySelectorAll("td, th, svg text")]
        .map((item) => item.getBoundingClientRect())
        .filter(({ left, right }) => left < 0 || right > innerWidth).length;
    expect(await page.evaluate(overhang)).toBe(0);
    const brightness = (selector, property) =>
      page
        .locator(selector)
        .first()
        .evaluate((item, name) => Number(getComputedStyle(item)[name].match(/\d+/)[0]), property);
    const contrast = async () =>
      (await brightness("svg text", "fill")) - (await brightness("section", "backgroundColor"));
    expect(await contrast()).toBeLessThan(-150);
    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(contrast, { timeout: 60_000 }).toBeGreaterThan(150);
  });

  test("a job's page shows its records, heaviest groups and partitions", async () => {
    const folder = scratch({ one: "a b a\n", two: "a c\n" });
    await runJob(folder, WORD_COUNT, ["{one,two}"], ["--reducers", "3", "--report", "report.html"]);
    const { section, labels } = await open(folder);
    expect((await labels("Records")).join(" ")).toBe("Input 2 Mapped 5 Shuffled 4 Combined away 1 Output 3");
    expect(await section("Heaviest keys").innerText()).toMatch(/"a"\s+2\s+"b"\s+1\s+"c"\s+1/);
    expect(await labels("Partition sizes")).toEqual(expect.arrayContaining(["0", "1", "2"]));
    expect(await section("Tasks").innerText()).toContain("5 tasks");
  });

  test("a chain's page shows each of its jobs", async () => {
    const folder = scratch({ in: "a b a\n" });
    const { stderr, code } = await mrjoin(folder, ["run", fixture("chain"), "in", "out", "--report", "report.html"]);
    expect(code, stderr).toBe(0);
    expect(await (await open(folder)).page.locator("h1").count()).toBe(2);
  });
});

test.for(["in", "out/report.html", "absent/report.html", "folder/"])(
  "a job refuses the report %s before it runs",
  async (path) => {
    const folder = scratch({ in: "a\n" });
    const { code } = await runJob(folder, WORD_COUNT, ["in"], ["--report", path]);
    expect([code === 0, readdirSync(folder)]).toEqual([false, ["in"]]);
  },
);

test("a join refuses a report that is an input, and leaves none when it fails", async () => {
  const files = { "l.csv": "k\n1\n", "r.csv": "k\n1,2\n" };
  expect((await command(files, "l.csv l.csv --on k --report l.csv")).code).toBe(2);
  const { code, folder } = await command(files, "l.csv r.csv --on k --report report.html");
  expect([code, readdirSync(folder).sort()]).toEqual([1, ["l.csv", "r.csv"]]);
});

import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KB } from "../../src/errors/sizes.ts";
import { CACHE, type Options } from "../options.ts";
import { CITY_FILES } from "./cities.ts";
import { EXTREME_FILES } from "./extremes.ts";
import type { FileMaker, MadeUpFile } from "./made-up-file.ts";
import { Random } from "./random.ts";
import { SHAPE_FILES } from "./shapes.ts";
import { TABLE_FILES } from "./tables.ts";
import { TEXT_FILES } from "./texts.ts";

const FILES: Record<string, FileMaker> = {
  ...CITY_FILES,
  ...TABLE_FILES,
  ...SHAPE_FILES,
  ...TEXT_FILES,
  ...EXTREME_FILES,
};

function write(path: string, { header, count, line, end = "\n", encoding }: MadeUpFile): void {
  mkdirSync(dirname(path), { recursive: true });
  // An interrupted run must not leave half a file for the next to measure.
  const fd = openSync(`${path}.partial`, "w");
  let text = header ? header + end : "";
  for (let i = 0; i < count; i++) {
    text += line(i) + end;
    if (text.length < 64 * KB && i < count - 1) continue;
    writeFileSync(fd, text, encoding);
    text = "";
  }
  closeSync(fd);
  renameSync(`${path}.partial`, path);
}

/** The input of that name: the user's if there is one, or else a made-up one. */
export function inputPath(name: string, { data, scale, seed }: Options): string {
  if (data && existsSync(join(data, name))) return join(data, name);
  const path = join(CACHE, `scale-${scale}-seed-${seed}`, name);
  const scaled = (count: number): number => Math.max(1, Math.round(count * scale));
  if (!existsSync(path)) write(path, FILES[name](new Random(seed), scaled));
  return path;
}

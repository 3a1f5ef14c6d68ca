// Makes cells for the values of a page.
import { byteAt, WORD, wordAt } from "../common/bytes";
import { CELL_NULL, CELL_STRING } from "../parquet-read-layout";
import { cellAt, copyCell, setCell } from "./cells";

/** For PLAIN values of `width` bytes each. Returns their end, or 0 if that lies beyond `end`. */
export function locateFixed(at: usize, end: usize, width: usize, cells: usize, count: i32): usize {
  if (u64(width) * u64(count) > u64(end - at)) return 0;
  for (let i = 0; i < count; i++) {
    setCell(cellAt(cells, i), at, width, CELL_STRING);
    at += width;
  }
  return at;
}

/** The same for PLAIN byte arrays, each of which follows its size. */
export function locateSized(at: usize, end: usize, cells: usize, count: i32): usize {
  for (let i = 0; i < count; i++) {
    const size = wordAt(at, 0);
    at += WORD;
    if (at > end || size > end - at) return 0;
    setCell(cellAt(cells, i), at, size, CELL_STRING);
    at += size;
  }
  return at;
}

/**
 * For the values of `width` bytes that `indexes` pick from a dictionary. It loads each, so that the cache misses
 * overlap here instead of stalling their spelling. The result only keeps those loads from being optimised away.
 */
export function locateIndexed(dictionary: usize, width: usize, indexes: usize, cells: usize, count: i32): i32 {
  let loaded = 0;
  for (let i = 0; i < count; i++) {
    const value = dictionary + wordAt(indexes, i) * width;
    setCell(cellAt(cells, i), value, width, CELL_STRING);
    loaded ^= byteAt(value);
  }
  return loaded;
}

/** Copies the cells that `indexes` pick from a dictionary of cells. */
export function lookUpCells(dictionary: usize, indexes: usize, cells: usize, count: i32): void {
  for (let i = 0; i < count; i++) copyCell(cellAt(cells, i), cellAt(dictionary, i32(wordAt(indexes, i))));
}

/** Moves the first `values` cells apart, to those of the `count` definition levels that equal `level`. */
export function spreadCells(cells: usize, values: i32, definitions: usize, count: i32, level: usize): void {
  for (let i = count - 1; i >= values; i--) {
    if (wordAt(definitions, i) === level) copyCell(cellAt(cells, i), cellAt(cells, --values));
    else setCell(cellAt(cells, i), 0, 0, CELL_NULL);
  }
}

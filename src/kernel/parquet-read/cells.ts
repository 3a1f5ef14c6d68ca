// Cells, as laid out in parquet-read-layout.ts.
import { CELL_BYTES, CELL_SIZE_SHIFT } from "../parquet-read-layout";

export function cellAt(cells: usize, index: i32): usize {
  return cells + usize(index) * usize(CELL_BYTES);
}

export function setCell(cell: usize, start: usize, size: usize, tag: i32): void {
  store<u32>(cell, u32(start));
  store<u32>(cell, (u32(size) << CELL_SIZE_SHIFT) | u32(tag), 4);
}

export function copyCell(to: usize, from: usize): void {
  store<u64>(to, load<u64>(from));
}

export function startOfCell(cell: usize): usize {
  return usize(load<u32>(cell));
}

export function sizeOfCell(cell: usize): usize {
  return usize(load<u32>(cell, 4) >> CELL_SIZE_SHIFT);
}

export function tagOfCell(cell: usize): i32 {
  return load<i32>(cell, 4) & ((1 << CELL_SIZE_SHIFT) - 1);
}

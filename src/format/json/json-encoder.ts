import { JsonEncoder } from "#kernel-binary";
import { type Kernel, Region, sizedTexts } from "../../kernel/kernel.ts";
import { KEY_BYTES, TAG_NULL } from "../../kernel/layout.ts";
import type { BlockEncoder, TableSpec } from "../table-output.ts";

/** Writes tagged rows as JSON Lines. Every line repeats the names, so a block may become many times its size. */
export function jsonEncoder({ columns, crlf }: TableSpec, kernel: Kernel): BlockEncoder {
  const rowEnd = crlf ? "}\r\n" : "}\n";
  const texts = columns.map(({ name }, column) => `${column === 0 ? "{" : ","}${JSON.stringify(name)}:`);
  const keys = sizedTexts([...texts, rowEnd].map((text) => Buffer.from(text)));
  const labels = kernel.store(keys);
  const encoder = kernel.create(JsonEncoder, { labels, lastLabel: labels + keys.length - KEY_BYTES - rowEnd.length });
  const lines = new Region(kernel, 0);

  return ({ start, end, rows }, room) => {
    kernel.bytes[end] = TAG_NULL;
    let next = start;
    // The room is doubled only if not even one row fits.
    for (let size = room; next === start; size *= 2) {
      lines.ensure(size + keys.length);
      next = kernel.loops.encodeJsonRows(encoder.address, start, end, lines.address, lines.address + size);
    }
    const bytes = kernel.view(lines.address, encoder.written - lines.address);
    return { bytes, rest: next < end ? { start: next, end, rows: rows - encoder.rows } : undefined };
  };
}

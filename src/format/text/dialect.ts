// Tells the kernel's scanner how a file is written.

import { Dialect } from "#kernel-binary";
import { KB } from "../../errors/sizes.ts";
import { type Kernel, Region } from "../../kernel/kernel.ts";
import * as K from "../../kernel/layout.ts";
import type { TextLayout } from "./text-layout.ts";

/** The arguments of `scan` that a layout decides. */
export interface ScanSettings {
  delimiter: number;
  options: number;
}

/** The layout whose dialect each kernel has, and the memory that holds its texts. */
const loaded = new WeakMap<Kernel, { layout: TextLayout; texts: Region; settings: ScanSettings }>();

function scanOptions(layout: TextLayout): number {
  return (
    (layout.quotes ? K.READ_QUOTES : 0) |
    (layout.padRows ? K.PAD_SHORT : 0) |
    (layout.delimiter === undefined || layout.keepsBlank ? 0 : K.SKIP_BLANK) |
    (layout.escapes ? K.READ_ESCAPES : 0) |
    (layout.longDelimiter ? K.LONG_DELIMITER : 0) |
    (layout.hasTrailingDelimiter ? K.TRAILING_DELIMITER : 0) |
    (layout.doubtsQuotes ? K.DOUBT_QUOTES : 0) |
    (layout.doubtsBackslashes ? K.DOUBT_BACKSLASHES : 0) |
    (layout.header?.keyNames.length ? K.MAY_FOLLOW_BLANK : 0)
  );
}

/** Sets the kernel's dialect, unless it has this one already. It may move the kernel's memory. */
export function loadDialect(kernel: Kernel, layout: TextLayout): ScanSettings {
  const last = loaded.get(kernel);
  if (last?.layout === layout) return last.settings;
  const { longDelimiter = "", header, encoding } = layout;
  const { text = "", keyNames = [], namesNeeded = 0 } = header ?? {};
  const texts = last?.texts ?? new Region(kernel, KB);
  texts.ensure(
    [longDelimiter, text, ...keyNames].reduce((size, one) => size + K.KEY_BYTES + Buffer.byteLength(one), 0),
  );
  const write = (one: string, address: number): number => kernel.bytes.write(one, address, encoding);

  const dialect = new Dialect(kernel, K.DIALECT_ADDRESS);
  dialect.comment = layout.comment?.charCodeAt(0) ?? 0;
  dialect.longDelimiter = texts.address;
  dialect.longDelimiterSize = write(longDelimiter, dialect.longDelimiter);
  dialect.header = dialect.longDelimiter + dialect.longDelimiterSize;
  dialect.headerSize = write(text, dialect.header);
  dialect.names = dialect.header + dialect.headerSize;
  dialect.nameCount = keyNames.length;
  dialect.namesNeeded = namesNeeded;
  let address = dialect.names;
  for (const name of keyNames) {
    const size = write(name, address + K.KEY_BYTES);
    kernel.data.setUint32(address, size, true);
    address += K.KEY_BYTES + size;
  }

  const delimiter = longDelimiter ? kernel.bytes[texts.address] : (layout.delimiter ?? K.LF);
  const settings = { delimiter, options: scanOptions(layout) };
  loaded.set(kernel, { layout, texts, settings });
  return settings;
}

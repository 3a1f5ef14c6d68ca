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

function writeDialect(kernel: Kernel, texts: Region, layout: TextLayout): void {
  const { longDelimiter = "", comment = "\0", header, encoding } = layout;
  const { text = "", keyNames = [], namesNeeded = 0 } = header ?? {};
  texts.ensure(Buffer.byteLength(longDelimiter + text + keyNames.join("")) + keyNames.length * K.KEY_BYTES);
  const dialect = new Dialect(kernel, K.DIALECT_ADDRESS);
  let address = texts.address;
  const write = (one: string): number => {
    const size = kernel.bytes.write(one, address, encoding);
    address += size;
    return size;
  };
  dialect.comment = comment.charCodeAt(0);
  dialect.longDelimiter = address;
  dialect.longDelimiterSize = write(longDelimiter);
  dialect.header = address;
  dialect.headerSize = write(text);
  dialect.names = address;
  dialect.nameCount = keyNames.length;
  dialect.namesNeeded = namesNeeded;
  for (const name of keyNames) {
    const key = address;
    address += K.KEY_BYTES;
    kernel.data.setUint32(key, write(name), true);
  }
}

/** Sets the kernel's dialect, unless it has this one already. It may move the kernel's memory. */
export function loadDialect(kernel: Kernel, layout: TextLayout): ScanSettings {
  const last = loaded.get(kernel);
  if (last?.layout === layout) return last.settings;
  const { longDelimiter, comment, header } = layout;
  const texts = last?.texts ?? new Region(kernel, KB);
  if (longDelimiter || comment || header) writeDialect(kernel, texts, layout);
  else kernel.bytes.fill(0, K.DIALECT_ADDRESS, K.DIALECT_ADDRESS + Dialect.BYTES);
  const delimiter = longDelimiter ? kernel.bytes[texts.address] : (layout.delimiter ?? K.LF);
  const settings = { delimiter, options: scanOptions(layout) };
  loaded.set(kernel, { layout, texts, settings });
  return settings;
}

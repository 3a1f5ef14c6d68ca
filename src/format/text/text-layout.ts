import { DataError } from "../../errors/errors.ts";
import { readSome, type Source } from "../../fs/source.ts";
import type { NativeEncoding } from "../../writable/short-text.ts";
import type { Layout, Remedies } from "../layout.ts";
import { UTF8_MARK } from "./encoding.ts";
import { encodingFault } from "./faults.ts";

/** With a byte order mark, or ASCII without one, which would pass for UTF-8 with NULs in it. */
const UTF16_START = /^(\xff\xfe|\xfe\xff|([^\0]\0){3}|(\0[^\0]){3})/;

/** The layout of a file read as plain lines. */
export async function textLayout(source: Source, encoding: NativeEncoding, remedies: Remedies): Promise<Layout> {
  const head = (await readSome(source, 0, 6)).toString("latin1");
  if (UTF16_START.test(head)) throw new DataError(source.name, 1, encodingFault(remedies.encoding, "utf-16"));
  // The mark declares this file's encoding, whatever was named for the files around it.
  const start = head.startsWith(UTF8_MARK.toString("latin1")) ? UTF8_MARK.length : 0;
  return {
    encoding: start ? "utf8" : encoding,
    quotes: false,
    columns: 1,
    padRows: false,
    start,
    skippedLines: 0,
    remedies,
  };
}

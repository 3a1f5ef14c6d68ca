// Says what a zip archive holds: a folder of files, or a workbook's sheet.

import { DataError } from "../../errors/errors.ts";
import { quote, withCommas } from "../../errors/wording.ts";
import type { FileRef } from "../../fs/file-ref.ts";
import { NO_DATA_REMEDY, NOT_DATA } from "../../fs/glob.ts";
import type { DecompressOptions } from "../unpack/decompress.ts";
import type { Layer } from "../unpack/layer.ts";
import type { SheetOptions, SheetText } from "../xlsx/sheet-text.ts";
import { listMembers, type Member, readMember } from "./archive.ts";

/** Deflate reaches 1,032. Far more comes from members that share their bytes, or from archives within archives. */
const MOST_INFLATION = 2000;

/** A data file in an archive. */
export interface PackedFile {
  layer: Layer;
  size: number;
  read(options: DecompressOptions): AsyncIterable<Buffer>;
}

export type ArchiveContents = { files: PackedFile[] } | { sheet: SheetText };

function segmentsOf({ path }: Member): string[] {
  return path.split("/").filter((segment) => !/^\.{0,2}$/.test(segment));
}

/** The members that a folder's listing would give, in its order. `__MACOSX` is among the hidden names. */
function dataMembers(archive: string, members: Member[]): Member[] {
  const shown = members.filter((member) => !segmentsOf(member).some((segment) => NOT_DATA.test(segment)));
  if (shown.length === 0) throw new DataError(archive, undefined, `no files in this archive; ${NO_DATA_REMEDY}`);
  // With the lowest character as the separator, a folder sorts by its own name alone.
  const byPath = Map.groupBy(shown, (member) => segmentsOf(member).join("\0"));
  return [...byPath.keys()].sort().map((path) => {
    const [member, other] = byPath.get(path) as Member[];
    if (!other) return member;
    const problem = `it holds more than one file named ${quote(member.path)}`;
    throw new DataError(archive, undefined, `${problem}; unpack it, and keep the right one`);
  });
}

/** How many times larger the members are than the outermost archive around them. */
function inflationOf(layer: Layer, archive: FileRef, members: Member[]): number {
  const inflation = ((layer.inflation ?? 1) * members.reduce((bytes, { size }) => bytes + size, 0)) / archive.size;
  if (inflation <= MOST_INFLATION) return inflation;
  const problem = `it would unpack to over ${withCommas(MOST_INFLATION)} times its size`;
  throw new DataError(layer.name, undefined, `${problem}; if you trust it, unpack it first`);
}

export async function contentsOf(layer: Layer, archive: FileRef, options: SheetOptions): Promise<ArchiveContents> {
  const members = await listMembers(archive, options.memory);
  const inflation = inflationOf(layer, archive, members);
  const holds = (...paths: string[]): boolean => paths.every((path) => members.some((one) => one.path === path));
  if (holds("[Content_Types].xml", "_rels/.rels")) {
    const { sheetText } = await import("../xlsx/sheet-text.ts");
    return { sheet: await sheetText(layer, members, options) };
  }
  if (holds("mimetype", "content.xml")) {
    const { refusalOf } = await import("../unpack/refusals.ts");
    throw refusalOf(layer, "openDocument");
  }
  const files = dataMembers(layer.name, members).map((member) => ({
    layer: {
      name: member.name,
      fileName: member.path,
      subfolders: [...(layer.subfolders ?? []), ...member.path.split("/").slice(0, -1)],
      depth: layer.depth + 1,
      inflation,
    },
    size: member.size,
    read: (limits: DecompressOptions) => readMember(member, limits),
  }));
  return { files };
}

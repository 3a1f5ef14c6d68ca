// Finds a sheet among a workbook's parts, and what is needed to read its cells.

import { posix } from "node:path";
import { DataError, UsageError } from "../../errors/errors.ts";
import { quote } from "../../errors/wording.ts";
import type { DecompressOptions } from "../unpack/decompress.ts";
import type { Layer } from "../unpack/layer.ts";
import type { Member } from "../zip/archive.ts";
import { builtInKind, kindOfFormat, type NumberKind } from "./cell-values.ts";
import { type Attributes, damageError, decodeXml, parseXml } from "./xml.ts";

/** Above Excel's limit of 65,490 cell formats. */
const MOST_STYLES = 2 ** 18;
/** Bounds the memory for a workbook's sheets, and for the links to its parts. */
const MOST_ELEMENTS = 2 ** 14;

export interface Sheet {
  /** What messages call it. */
  name: string;
  otherSheets: string[];
  part: Member;
  sharedStrings?: Member;
  /** For each style that a cell can have. */
  numberKinds: NumberKind[];
  is1904: boolean;
}

/** A part's link to another. */
interface Relationship {
  id?: string;
  /** The last segment of its type's URL, which is the same in strict and transitional workbooks. */
  type: string;
  path: string;
}

interface ListedSheet {
  title: string;
  path: string;
  isHidden: boolean;
}

/** The sheet with that name in any letter case, or else at that position among those that are not hidden. */
function chooseSheet(workbook: string, sheets: ListedSheet[], wanted: string | undefined): ListedSheet {
  const shown = sheets.filter(({ isHidden }) => !isHidden);
  if (wanted === undefined) return shown[0] ?? sheets[0];
  const named = sheets.find(({ title }) => title.normalize().toLowerCase() === wanted.normalize().toLowerCase());
  const sheet = named ?? (/^\d+$/.test(wanted) ? shown[Number(wanted) - 1] : undefined);
  if (sheet) return sheet;
  const titles = sheets.map(({ title, isHidden }) => quote(title) + (isHidden ? " (hidden)" : ""));
  throw new UsageError(`${workbook} has no sheet ${quote(wanted)}; its sheets are ${titles.join(", ")}`);
}

export class Workbook {
  private readonly layer: Layer;
  private readonly parts: Map<string, Member>;
  private readonly options: DecompressOptions;

  constructor(layer: Layer, members: Member[], options: DecompressOptions) {
    this.layer = layer;
    this.parts = new Map(members.map((member) => [member.path.toLowerCase(), member]));
    this.options = options;
  }

  async findSheet(wanted: string | undefined): Promise<Sheet> {
    const { name } = this.layer;
    const main = (await this.relationshipsOf("")).find(({ type }) => type === "officeDocument")?.path;
    const { sheet: elements, workbookPr } = await this.elementsOf(main?.endsWith(".xml") ? main : undefined, [
      "sheet",
      "workbookPr",
    ]);
    if (!main || elements.length === 0) {
      const { refusalOf } = await import("../unpack/refusals.ts");
      throw refusalOf(this.layer, main?.endsWith(".bin") ? "xlsb" : "officeDocument");
    }
    const links = await this.relationshipsOf(main);
    const linksById = new Map(links.map((link) => [link.id, link]));
    const sheets = elements.flatMap((attributes) => {
      const link = linksById.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]);
      const title = decodeXml(attributes.name ?? "");
      if (!link) throw damageError(name, `the sheet ${quote(title)} is missing`);
      const isHidden = (attributes.state ?? "visible") !== "visible";
      return link.type === "worksheet" ? [{ title, path: link.path, isHidden }] : [];
    });
    if (sheets.length === 0) throw new DataError(name, undefined, "this workbook has only charts; give one with cells");
    const { title, path } = chooseSheet(name, sheets, wanted);
    const [strings, styles] = ["sharedStrings", "styles"].map((part) => links.find(({ type }) => type === part)?.path);
    return {
      name: `${name}[${title}]`,
      otherSheets: sheets.filter((other) => other.path !== path && !other.isHidden).map((other) => other.title),
      part: this.part(path),
      // A cell that needs a missing text is refused. Without its styles, a date would pass for a number.
      sharedStrings: strings ? this.parts.get(strings.toLowerCase()) : undefined,
      numberKinds: styles ? await this.numberKindsIn(this.part(styles)) : [],
      is1904: workbookPr.some(({ date1904 }) => date1904 === "1" || date1904 === "true"),
    };
  }

  private part(path: string): Member {
    const part = this.parts.get(path.toLowerCase());
    if (!part) throw damageError(this.layer.name, `${quote(path)} is missing`);
    return part;
  }

  /** The attributes of a part's elements with these names. Without a part there are none. */
  private async elementsOf<Name extends string>(
    path: string | undefined,
    names: Name[],
  ): Promise<Record<Name, Attributes[]>> {
    const found = new Map<string, Attributes[]>(names.map((name) => [name, []]));
    const open = (name: string, attributes: () => Attributes): void => {
      const count = found.get(name)?.push(attributes()) ?? 0;
      if (count > MOST_ELEMENTS) throw damageError(this.layer.name, "it has too many parts");
    };
    if (path) await parseXml(this.part(path), this.options, { open });
    return Object.fromEntries(found) as Record<Name, Attributes[]>;
  }

  /** The empty path stands for the whole workbook. */
  private async relationshipsOf(path: string): Promise<Relationship[]> {
    const folder = posix.dirname(path);
    const list = posix.join(folder, "_rels", `${posix.basename(path)}.rels`);
    const { Relationship: links } = await this.elementsOf(list, ["Relationship"]);
    return links.map(({ Id, Type = "", Target = "" }) => ({
      id: Id,
      type: posix.basename(Type),
      path: posix.resolve("/", folder, decodeXml(Target)).slice(1),
    }));
  }

  private async numberKindsIn(styles: Member): Promise<NumberKind[]> {
    const defined = new Map<number, NumberKind>();
    const formatIds: number[] = [];
    // Named styles and conditional formats have elements of the same names, in lists of their own.
    let list: string | undefined;
    await parseXml(styles, this.options, {
      open(name, attributes) {
        if (name === "numFmts" || name === "cellXfs") list = name;
        else if (list === "cellXfs" && name === "xf") formatIds.push(Number(attributes().numFmtId ?? 0));
        else if (list === "numFmts" && name === "numFmt") {
          const { numFmtId, formatCode = "" } = attributes();
          defined.set(Number(numFmtId), kindOfFormat(decodeXml(formatCode)));
        }
        if (formatIds.length + defined.size > MOST_STYLES) throw damageError(styles.name, "it has too many styles");
      },
      close(name) {
        if (name === list) list = undefined;
      },
    });
    return formatIds.map((id) => defined.get(id) ?? builtInKind(id));
  }
}

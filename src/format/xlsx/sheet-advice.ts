import { quote } from "../../errors/wording.ts";
import type { FileRef } from "../../fs/file-ref.ts";
import type { Remedies } from "../file-format.ts";

/** Ends a message about a table that is not as expected, if the file is one of a workbook's several sheets. */
export function sheetAdvice({ otherSheets = [] }: FileRef, remedies: Remedies): string {
  if (otherSheets.length === 0) return "";
  return `; if the table is on another sheet (${otherSheets.map(quote).join(", ")}), use ${remedies.sheet}`;
}

import { BLANK } from "../text/text-layout.ts";

/** One CSV line without its line end, with quotes only where a reader needs them. */
export function csvLine(fields: readonly string[], delimiter: string): string {
  const needsQuotes = (field: string): boolean => field.includes(delimiter) || /["\r\n]/.test(field);
  const line = fields.map((field) => (needsQuotes(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(delimiter);
  // Readers skip a blank line, so its first field gets quotes.
  if (!fields.every((field) => BLANK.test(field) && !needsQuotes(field))) return line;
  const [first = ""] = fields;
  return `"${first}"${line.slice(first.length)}`;
}

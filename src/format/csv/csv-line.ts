import { BLANK } from "../text/text-layout.ts";

function inQuotes(field: string): string {
  return `"${field.replaceAll('"', '""')}"`;
}

/** One CSV line without its line end, with quotes around every field. */
export function quotedLine(fields: readonly string[], delimiter: string): string {
  return fields.map(inQuotes).join(delimiter);
}

/** One CSV line without its line end, with quotes only where a reader needs them. */
export function csvLine(fields: readonly string[], delimiter: string): string {
  const needsQuotes = (field: string): boolean => field.includes(delimiter) || /["\r\n]/.test(field);
  const line = fields.map((field) => (needsQuotes(field) ? inQuotes(field) : field)).join(delimiter);
  // Readers skip a blank line, so its first field gets quotes.
  if (!fields.every((field) => BLANK.test(field) && !needsQuotes(field))) return line;
  const [first = ""] = fields;
  return `"${first}"${line.slice(first.length)}`;
}

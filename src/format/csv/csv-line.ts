/** One CSV line without its line end, with quotes only where a reader needs them. */
export function csvLine(fields: readonly string[], delimiter: string): string {
  const needsQuotes = (field: string): boolean => field.includes(delimiter) || /["\r\n]/.test(field);
  const line = fields.map((field) => (needsQuotes(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(delimiter);
  // An empty line would be skipped.
  return line || '""';
}

// What both joins know about their two files.
import { CsvInputFormat, type CsvRecord } from "mrjoin";

/** Tags a record with where it came from. Regions have the lower number, so that they can sort first. */
export const DataSet = { REGION: 0, CITY: 1 } as const;
export type DataSet = (typeof DataSet)[keyof typeof DataSet];

/** Naming the columns lets a file come with its header line or without. */
export const cityFormat = new CsvInputFormat({
  columns: ["Country", "City", "AccentCity", "Region", "Population", "Latitude", "Longitude"],
});
export const regionFormat = new CsvInputFormat({ columns: ["Country", "Region", "Name"] });

/** The join key of a row from either file. One spells countries in lower case and the other in upper. */
export function joinKey(row: CsvRecord): string {
  return `${row.get("Country").trim().toLowerCase()},${row.get("Region").trim()}`;
}

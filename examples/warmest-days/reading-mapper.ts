import { type Context, CsvInputFormat, type CsvRecord, type LongWritable, Mapper, Text } from "mrjoin";
import { StationTemperature } from "./station-temperature.ts";

export const readingFormat = new CsvInputFormat({ columns: ["station", "date", "celsius"] });

export class ReadingMapper extends Mapper<LongWritable, CsvRecord, StationTemperature, Text> {
  override map(_offset: LongWritable, reading: CsvRecord, context: Context<StationTemperature, Text>): void {
    const text = reading.get("celsius").trim();
    const celsius = Number(text);
    if (Number.isNaN(celsius)) throw new Error(`"${text}" is not a temperature; write one like -3.5`);
    // Number("") is 0, which would be mistaken for a real reading.
    if (text === "") context.getCounter("Readings", "Missing").increment();
    else context.write(new StationTemperature(reading.get("station"), celsius), new Text(reading.get("date")));
  }
}

import { Text, WritableComparator } from "mrjoin";
import type { StationTemperature } from "./station-temperature.ts";

/** Groups all of a station's readings into one call of `reduce`. */
export class StationComparator extends WritableComparator<StationTemperature> {
  override compare(a: StationTemperature, b: StationTemperature): number {
    return Text.compare(a.station, b.station);
  }
}

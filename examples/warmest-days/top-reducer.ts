import { type ReduceContext, Reducer, type Text } from "mrjoin";
import type { StationTemperature } from "./station-temperature.ts";

/** The warmest days come first, so it takes a few and leaves the rest unread. */
export class TopReducer extends Reducer<StationTemperature, Text, StationTemperature, Text> {
  override reduce(
    _warmest: StationTemperature,
    dates: Iterable<Text>,
    context: ReduceContext<StationTemperature, StationTemperature, Text>,
  ): void {
    let wanted = context.getConfiguration().getInt("warmest.days", 3);
    for (const date of dates) {
      if (wanted-- <= 0) break;
      context.write(context.getCurrentKey(), date);
    }
  }
}

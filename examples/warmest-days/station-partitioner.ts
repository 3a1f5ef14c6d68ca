import { Partitioner, Text } from "mrjoin";
import type { StationTemperature } from "./station-temperature.ts";

/** Sends all of a station's readings to the same reducer. */
export class StationPartitioner extends Partitioner<StationTemperature, Text> {
  getPartition({ station }: StationTemperature, _date: Text, numPartitions: number): number {
    return (Text.hash(station) & 0x7fffffff) % numPartitions;
  }
}

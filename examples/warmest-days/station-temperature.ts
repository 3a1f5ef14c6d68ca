import { type DataInput, type DataOutput, Text, type WritableComparable } from "mrjoin";

/** Only keys are sorted, so the temperature is part of the key. */
export class StationTemperature implements WritableComparable<StationTemperature> {
  station: string;
  celsius: number;

  constructor(station: string = "", celsius: number = 0) {
    this.station = station;
    this.celsius = celsius;
  }

  write(output: DataOutput): void {
    output.writeUTF(this.station);
    output.writeDouble(this.celsius);
  }

  readFields(input: DataInput): void {
    this.station = input.readUTF();
    this.celsius = input.readDouble();
  }

  /** By station, and within one the warmest first. */
  compareTo(other: StationTemperature): number {
    return Text.compare(this.station, other.station) || other.celsius - this.celsius;
  }

  toString(): string {
    return `${this.station}\t${this.celsius}`;
  }
}

// Files with the shape and the size of MaxMind's cities and regions.
import type { FileMaker } from "./made-up-file.ts";
import type { Random } from "./random.ts";

const HEADER = "Country,City,AccentCity,Region,Population,Latitude,Longitude";
const CITIES = 3_173_958;
const REGIONS = 4108;
const REGIONS_IN_A_COUNTRY = 18;
const NAMES = 200_000;

export const REGION_SIZES = { "1m": 1e6, "3m": 3e6, "10m": 1e7, "30m": 3e7 };

function keyOf(region: number): { country: string; code: string } {
  const country = Math.floor(region / REGIONS_IN_A_COUNTRY);
  const letters = [Math.floor(country / 26), country % 26].map((letter) => (10 + letter).toString(36));
  return { country: letters.join(""), code: String(1 + (region % REGIONS_IN_A_COUNTRY)).padStart(2, "0") };
}

function title(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

/** Draws the two name columns of a city. */
function cityNames(random: Random): () => string {
  const names = Array.from({ length: NAMES }, () => random.word()).map((word) => `${word},${title(word)}`);
  return () => random.pick(names);
}

/** One city in twenty has the code 00, which no region has. */
function cities(encoding: BufferEncoding): FileMaker {
  return (random, scaled) => {
    const keys = Array.from(random.shuffled(REGIONS, 0), keyOf);
    const names = cityNames(random);
    const line = (): string => {
      const { country, code } = random.pickSkewed(keys);
      const population = random.below(60) ? "" : random.below(1e6);
      return `${country},${names()},${random.below(20) ? code : "00"},${population},${random.decimal()},${random.decimal()}`;
    };
    return { header: HEADER, count: scaled(CITIES), line, encoding };
  };
}

function oneRegion(size: number): FileMaker {
  return (random, scaled) => {
    const names = cityNames(random);
    return { header: HEADER, count: scaled(size), line: () => `aa,${names()},01,,0,0` };
  };
}

export const CITY_FILES: Record<string, FileMaker> = {
  "cities.txt": cities("latin1"),
  "cities.csv": cities("utf8"),
  "region_codes.csv": (random) => ({
    count: REGIONS,
    line(region) {
      const { country, code } = keyOf(region);
      // ASCII, so that it can be read beside cities in either encoding.
      const name = title(random.word().replace(/[^a-z]/g, "a"));
      return `${country.toUpperCase()},${code},"${name}${random.below(140) ? "" : ", City of"}"`;
    },
  }),
  "one-region.csv": () => ({ count: 1, line: () => 'AA,01,"Everywhere"' }),
  ...Object.fromEntries(Object.entries(REGION_SIZES).map(([name, size]) => [`region-${name}.csv`, oneRegion(size)])),
};

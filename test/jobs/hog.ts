// A mapper or a reducer (`-D case`) that fills its heap at the key "b2", in the way that `-D growth` names.
import { readFileSync } from "node:fs";
import { Reducer } from "mrjoin";
import { oneOf, PairMapper } from "./text-job.ts";

const GROWTH = {
  objects: (list, i) => ({ list, i }),
  array: (array = [], i) => array.push({ i }) && array,
  numbers: (array = [], i) => array.push(i + 0.5) && array,
  map: (map = new Map(), i) => map.set(i, i),
  set: (set = new Set(), i) => set.add(`key ${i}`),
  properties: (object = {}, i) => Object.assign(object, { [`key ${i}`]: i }),
  string: (text = "", i) => text + i,
  doubling: (text = "ab") => `${text}${text}`.toUpperCase(),
  blocks: (blocks = []) => blocks.push(new Array(8e6).fill(0.5)) && blocks,
};

function hog(text, context) {
  if (!text.get().startsWith("b2")) return;
  const grow = GROWTH[context.getConfiguration().get("growth")];
  for (let i = 1, kept = grow(undefined, 0); ; i++) kept = grow(kept, i);
}

class HogMapper extends PairMapper {
  map(_offset, line, context) {
    hog(line, context);
  }
}

class HogReducer extends Reducer {
  reduce(key, _values, context) {
    hog(key, context);
  }
}

/** Ways to load a table that each take one call into V8. `size` is the length of its text. */
const LOADING = {
  json: (size) => JSON.parse(`[${"{},".repeat(size / 3)}{}]`),
  lines: (size) => "abc\n".repeat(size / 4).split("\n"),
  pattern: (size) => "abc\n".repeat(size / 4).split(/\r?\n/),
  file: () => readFileSync("table", "utf8"),
  // Commas in a string are no values.
  "json-string": (size) => JSON.parse(`"${",".repeat(size)}"`),
  "first-line": (size) => "abc\n".repeat(size / 4).split("\n", 1),
};

class TableMapper extends PairMapper {
  setup(context) {
    const conf = context.getConfiguration();
    this.table = LOADING[conf.get("loading")](conf.getInt("size", 0));
  }
}

export default oneOf({
  table: (job) => job.setMapperClass(TableMapper),
  mapper: (job) => job.setMapperClass(HogMapper),
  reducer: (job) => job.setReducerClass(HogReducer),
});

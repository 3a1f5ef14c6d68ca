// Preloaded to make `MISHAP` happen just as a finished folder is to be renamed to "out".
const fs = require("node:fs");
const { basename, join } = require("node:path");

const { MISHAP } = process.env;
const { renameSync, writeFileSync } = fs;
let hasHappened = false;

fs.renameSync = (from, to) => {
  if (basename(to) === "out" && !hasHappened) {
    hasHappened = true;
    if (MISHAP.startsWith("SIG")) process.kill(process.pid, MISHAP);
    else if (MISHAP === "rival") {
      fs.mkdirSync(to);
      writeFileSync(join(to, "_SUCCESS"), "");
      writeFileSync(join(to, "part-r-00000"), "earlier\n");
    } else throw Object.assign(new Error(MISHAP), { code: MISHAP });
  }
  renameSync(from, to);
};
require("node:module").syncBuiltinESMExports();

// Preloaded to print each flush and rename as it happens.
const fs = require("node:fs");

for (const name of ["fsync", "rename"]) {
  const call = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => {
    fs.writeSync(1, `${name} `);
    call(...args);
  };
}

// Preloaded to send the process `SIGNAL` just after its first write to a file.
const fs = require("node:fs");

const { writeSync } = fs;
let isSent = false;

fs.writeSync = (fd, ...rest) => {
  const written = writeSync(fd, ...rest);
  if (fd > 2 && !isSent) isSent = process.kill(process.pid, process.env.SIGNAL);
  return written;
};
require("node:module").syncBuiltinESMExports();

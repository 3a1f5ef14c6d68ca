// Runs the daemons until standard input ends, which it also does when the parent dies. Prints one line once they are up.
import { Daemons } from "./daemons.ts";

const { distribution, dir } = JSON.parse(process.argv[2] as string);
const daemons = new Daemons(distribution, dir);
const stopping = new AbortController();
process.stdin.on("end", () => stopping.abort()).resume();

try {
  await daemons.start(stopping.signal);
  const { nameNode, resourceManager, env } = daemons;
  console.log(JSON.stringify({ nameNode, resourceManager, env }));
  for (;;) await daemons.watch(stopping.signal);
} catch (error) {
  if (!stopping.signal.aborted) console.error((error as Error).message);
} finally {
  await daemons.stop();
  process.exit(stopping.signal.aborted ? 0 : 1);
}

import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

/**
 * Stands between the client and a real daemon, and returns its own origin. `meddle(request, reply, response)` sees
 * each of the daemon's replies; it may change the headers, or return true to say that it has dealt with the response.
 */
export async function proxyTo(origin, meddle) {
  const server = createServer((incoming, response) => {
    const outgoing = request(origin + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) => {
      if (meddle(incoming, reply, response)) return reply.resume();
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** Lets the daemon carry out the first request of each kind, and then loses its answer. `lost` gets those kinds. */
export function losingFirstAnswers(lost) {
  return ({ method, url }, _reply, response) => {
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const kind = `${method} ${searchParams.get("op") ?? pathname}`;
    if (lost.has(kind)) return false;
    lost.add(kind);
    if (lost.size % 2) response.destroy();
    else response.writeHead(503).end();
    return true;
  };
}

// node:http rather than fetch, whose WebAssembly parser reserves 10 GB of address space and so fails YARN's memory check.

import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { EnvironmentError } from "../../errors/errors.ts";

export interface Request {
  method?: "GET" | "PUT" | "POST" | "DELETE";
  /** Sent as JSON. */
  json?: unknown;
  stream?: Readable;
  accept?: string;
  /** How long the other side may stay silent. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** A request that got no answer, or a refusal. */
export class HttpError extends EnvironmentError {
  /** A socket's error code, the name of Hadoop's exception, or else the status. */
  readonly reason: string;
  /** Whether the same request may succeed later. */
  readonly passing: boolean;

  constructor(message: string, reason: string, passing: boolean) {
    super(message);
    this.reason = reason;
    this.passing = passing;
  }
}

const TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [100, 200, 500, 1000, 2000, 4000, 8000, 16_000];
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH", "ETIMEDOUT"];
const DROPPED = ["ECONNRESET", "EPIPE", ...UNREACHABLE];
const PASSING_EXCEPTIONS = /^(Standby|Retriable|SafeMode|AlreadyBeingCreated|RecoveryInProgress)Exception$/;

export function failedWith(error: unknown, ...reasons: string[]): error is HttpError {
  return error instanceof HttpError && reasons.includes(error.reason);
}

export function isUnreachable(error: unknown): error is HttpError {
  return failedWith(error, ...UNREACHABLE);
}

/** One exchange. Gives a reply of status 2xx or 3xx, whose body the caller must consume. */
export async function send(url: URL, options: Request = {}): Promise<IncomingMessage> {
  const { method = "GET", json, stream, accept = "application/json", timeoutMs = TIMEOUT_MS, signal } = options;
  const open = url.protocol === "https:" ? httpsRequest : httpRequest;
  // A NameNode that guards against cross-site requests wants the last header, with any value.
  const headers = {
    accept,
    "content-type": stream ? "application/octet-stream" : "application/json",
    "x-xsrf-header": "1",
  };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = open(url, { method, headers, signal, timeout: timeoutMs }, resolve);
    request.on("timeout", () => request.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })));
    request.on("error", (error) => reject(socketFault(url, error)));
    if (!stream) return void request.end(json === undefined ? undefined : JSON.stringify(json));
    request.on("close", () => stream.destroy());
    stream.on("error", (error) => {
      reject(error);
      request.destroy();
    });
    stream.pipe(request);
  });
  if ((reply.statusCode as number) < 400) return reply;
  const body = await text(reply).catch(() => "");
  stream?.destroy();
  throw refusal(url, reply, body);
}

export async function readText(url: URL, reply: IncomingMessage): Promise<string> {
  try {
    return await text(reply);
  } catch (error) {
    throw socketFault(url, error as Error);
  }
}

export function socketFault(url: URL, error: NodeJS.ErrnoException): HttpError {
  const code = error.code ?? error.message;
  return new HttpError(`no answer from ${url.origin} (${code})`, code, DROPPED.includes(code));
}

function refusal(url: URL, reply: IncomingMessage, body: string): HttpError {
  const status = reply.statusCode as number;
  if (status === 401 && /negotiate/i.test(reply.headers["www-authenticate"] ?? "")) {
    const message = `${url.origin} needs Kerberos, which mrjoin does not speak. Use a cluster with simple authentication.`;
    return new HttpError(message, "Kerberos", false);
  }
  const remote = parseRemoteException(body);
  if (!remote) {
    // Plain text may say why; a page of HTML or JSON would only bury it.
    const detail = /^\s*[<{]/.test(body) ? "" : body.trim().split("\n")[0].slice(0, 300);
    const message = `${url.origin} answered ${status} ${reply.statusMessage}${detail && `: ${detail}`}`;
    return new HttpError(message, String(status), status >= 500 || status === 408 || status === 429);
  }
  // After its first line, a message is a Java stack trace.
  const message = remote.message?.split("\n")[0] ?? remote.exception;
  return new HttpError(message, remote.exception, PASSING_EXCEPTIONS.test(remote.exception));
}

function parseRemoteException(body: string): { exception: string; message?: string } | undefined {
  try {
    return JSON.parse(body).RemoteException;
  } catch {
    return undefined;
  }
}

/** Repeats `attempt` through passing faults, for about half a minute. It must be safe to repeat. */
export async function retrying<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(failures > 0);
    } catch (error) {
      const delay = RETRY_DELAYS_MS[failures];
      if (!(error instanceof HttpError && error.passing) || delay === undefined) throw error;
      await sleep(delay);
    }
  }
}

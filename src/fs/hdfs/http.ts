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
  /** The longest time to wait without receiving any data. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** A request that got no response, or an error response. */
export class HttpError extends EnvironmentError {
  /** A socket's error code, the name of Hadoop's exception, or else the status. */
  readonly reason: string;
  /** Whether the same request may succeed later. */
  readonly isTransient: boolean;

  constructor(message: string, reason: string, isTransient: boolean) {
    super(message);
    this.reason = reason;
    this.isTransient = isTransient;
  }
}

const TIMEOUT_MS = 60_000;
const RETRY_DELAYS_MS = [100, 200, 500, 1000, 2000, 4000, 8000, 16_000];
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH", "ETIMEDOUT"];
const TRANSIENT_SOCKET_ERRORS = ["ECONNRESET", "EPIPE", ...UNREACHABLE];
const TRANSIENT_EXCEPTIONS = /^(Standby|Retriable|SafeMode|AlreadyBeingCreated|RecoveryInProgress)Exception$/;

export function failedWith(error: unknown, ...reasons: string[]): error is HttpError {
  return error instanceof HttpError && reasons.includes(error.reason);
}

export function isUnreachable(error: unknown): error is HttpError {
  return failedWith(error, ...UNREACHABLE);
}

/** Sends one request. Returns a 2xx or 3xx response, whose body the caller must consume, or throws. */
export async function send(url: URL, options: Request = {}): Promise<IncomingMessage> {
  const { method = "GET", json, stream, accept = "application/json", timeoutMs = TIMEOUT_MS, signal } = options;
  const open = url.protocol === "https:" ? httpsRequest : httpRequest;
  // A NameNode with CSRF protection requires x-xsrf-header, with any value.
  const headers = {
    accept,
    "content-type": stream ? "application/octet-stream" : "application/json",
    "x-xsrf-header": "1",
  };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = open(url, { method, headers, signal, timeout: timeoutMs }, resolve);
    request.on("timeout", () => request.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })));
    request.on("error", (error) => reject(socketError(url, error)));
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
  throw responseError(url, reply, body);
}

export async function readText(url: URL, reply: IncomingMessage): Promise<string> {
  try {
    return await text(reply);
  } catch (error) {
    throw socketError(url, error as Error);
  }
}

export function socketError(url: URL, error: NodeJS.ErrnoException): HttpError {
  const code = error.code ?? error.message;
  return new HttpError(`no answer from ${url.origin} (${code})`, code, TRANSIENT_SOCKET_ERRORS.includes(code));
}

function responseError(url: URL, reply: IncomingMessage, body: string): HttpError {
  const status = reply.statusCode as number;
  if (status === 401 && /negotiate/i.test(reply.headers["www-authenticate"] ?? "")) {
    const message = `${url.origin} needs Kerberos, which mrjoin does not support. Use a cluster with simple authentication.`;
    return new HttpError(message, "Kerberos", false);
  }
  const remote = parseRemoteException(body);
  if (!remote) {
    // A plain-text body may give the reason. An HTML or JSON page is too noisy to show.
    const detail = /^\s*[<{]/.test(body) ? "" : body.trim().split("\n")[0].slice(0, 300);
    const message = `${url.origin} answered ${status} ${reply.statusMessage}${detail && `: ${detail}`}`;
    return new HttpError(message, String(status), status >= 500 || status === 408 || status === 429);
  }
  // After its first line, a message is a Java stack trace.
  const message = remote.message?.split("\n")[0] ?? remote.exception;
  return new HttpError(message, remote.exception, TRANSIENT_EXCEPTIONS.test(remote.exception));
}

function parseRemoteException(body: string): { exception: string; message?: string } | undefined {
  try {
    return JSON.parse(body).RemoteException;
  } catch {
    return undefined;
  }
}

/** Retries `attempt` after transient errors, for about half a minute. It must be safe to repeat. */
export async function retrying<T>(attempt: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(failures > 0);
    } catch (error) {
      const delay = RETRY_DELAYS_MS[failures];
      if (!(error instanceof HttpError && error.isTransient) || delay === undefined) throw error;
      await sleep(delay);
    }
  }
}

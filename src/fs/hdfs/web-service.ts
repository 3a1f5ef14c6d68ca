import { EnvironmentError } from "../../errors/errors.ts";
import { parseConfiguration, type Settings } from "./configuration.ts";
import { failedWith, HttpError, isUnreachable, type Request, readText, retrying, send } from "./http.ts";

export type Query = Record<string, string | number | boolean>;

interface ServiceDescription {
  name: string;
  /** Its possible addresses: the ports of several Hadoop versions, or the members of a high-availability pair. */
  candidates: string[];
  user: string;
  /** A cheap request that only the right daemon answers. */
  probe: { path: string; query?: Query };
  /** Advice for the user if no candidate responds. */
  remedy: string;
}

const PROBE_TIMEOUT_MS = 10_000;
const MAX_REDIRECTS = 3;

/** A Hadoop daemon's HTTP interface. Its address is found by probing, and again after a transient error. */
export class WebService {
  private located: Promise<string> | undefined;
  private everAnswered = false;
  private readonly description: ServiceDescription;

  constructor(description: ServiceDescription) {
    this.description = description;
  }

  origin(): Promise<string> {
    return this.attempt(async (origin) => origin);
  }

  /** Runs `exchange` against the active daemon, with retries. It must be safe to repeat. */
  attempt<T>(exchange: (origin: string, isRetry: boolean) => Promise<T>): Promise<T> {
    return retrying(async (isRetry) => {
      try {
        this.located ??= this.locate();
        return await exchange(await this.located, isRetry);
      } catch (error) {
        if (!(error instanceof HttpError) || error.isTransient) this.located = undefined;
        throw error;
      }
    });
  }

  url(origin: string, path: string, query: Query = {}): URL {
    // Not URLSearchParams: it writes a space as "+", which some of Hadoop's decoders keep.
    const pairs = Object.entries({ ...query, "user.name": this.description.user }).map(
      ([k, v]) => `${k}=${encodeURIComponent(v)}`,
    );
    return new URL(`${origin}${path}?${pairs.join("&")}`);
  }

  json<T>(path: string, query?: Query, request?: Request): Promise<T> {
    return this.attempt((origin) => fetchJson<T>(this.url(origin, path, query), request));
  }

  /** The daemon's own settings, or none where only administrators may see them. */
  settings(): Promise<Settings> {
    return this.optional(async (origin) =>
      parseConfiguration(await fetchText(this.url(origin, "/conf"), { accept: "text/xml" })),
    ).then((settings) => settings ?? new Map());
  }

  /** One of the daemon's JMX beans, or nothing where only administrators may see them. */
  bean<T>(name: string): Promise<T | undefined> {
    return this.optional(
      async (origin) => (await fetchJson<{ beans: T[] }>(this.url(origin, "/jmx", { qry: name }))).beans[0],
    );
  }

  private async optional<T>(exchange: (origin: string) => Promise<T>): Promise<T | undefined> {
    try {
      return await this.attempt(exchange);
    } catch (error) {
      if (failedWith(error, "401", "403", "404")) return undefined;
      throw error;
    }
  }

  private async locate(): Promise<string> {
    const { name, candidates, probe, remedy } = this.description;
    const otherProbes = new AbortController();
    const ask = async (origin: string) => {
      await fetchJson(this.url(origin, probe.path, probe.query), {
        timeoutMs: PROBE_TIMEOUT_MS,
        signal: otherProbes.signal,
      });
      this.everAnswered = true;
      return origin;
    };
    try {
      return await Promise.any(candidates.map(ask));
    } catch (error) {
      const failures: HttpError[] = (error as AggregateError).errors;
      // Do not retry an unreachable daemon that has never responded: the address is probably wrong.
      const specific = failures.find(
        (failure) =>
          failure.reason === "Kerberos" || (failure.isTransient && (this.everAnswered || !isUnreachable(failure))),
      );
      throw (
        specific ??
        new EnvironmentError(`found no ${name}. ${failures.map((failure) => failure.message).join(". ")}.\n${remedy}`)
      );
    } finally {
      otherProbes.abort();
    }
  }
}

/** Follows redirects, by which a standby ResourceManager points to the active one. */
async function fetchText(url: URL, request?: Request, redirects = 0): Promise<string> {
  const reply = await send(url, request);
  const body = await readText(url, reply);
  if ((reply.statusCode as number) < 300) return body;
  const { location } = reply.headers;
  if (location && redirects < MAX_REDIRECTS) return fetchText(new URL(location, url), request, redirects + 1);
  throw new HttpError(`${url.origin} sent too many redirects, or one without a location`, "redirect", true);
}

export async function fetchJson<T>(url: URL, request?: Request): Promise<T> {
  const body = await fetchText(url, request);
  try {
    return body ? JSON.parse(body) : (undefined as T);
  } catch {
    throw new HttpError(`${url.origin} does not answer as Hadoop does`, "not JSON", false);
  }
}

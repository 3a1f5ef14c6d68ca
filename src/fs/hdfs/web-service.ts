import { EnvironmentError } from "../../errors/errors.ts";
import { parseConfiguration, type Settings } from "./configuration.ts";
import { failedWith, HttpError, isUnreachable, type Request, readText, retrying, send } from "./http.ts";

export type Query = Record<string, string | number | boolean>;

interface ServiceDescription {
  name: string;
  /** Where it may be: the ports of several Hadoop versions, or the members of a high-availability pair. */
  candidates: string[];
  user: string;
  /** A cheap request that only the right daemon answers. */
  probe: { path: string; query?: Query };
  /** What to do when none answers. */
  remedy: string;
}

const PROBE_TIMEOUT_MS = 10_000;
const MAX_REDIRECTS = 3;

/** A Hadoop daemon's web port: found among candidates, and found again after a fault. */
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

  /** Runs `exchange`, which must be safe to repeat, against the daemon that is in charge. */
  attempt<T>(exchange: (origin: string, isRetry: boolean) => Promise<T>): Promise<T> {
    return retrying(async (isRetry) => {
      try {
        this.located ??= this.locate();
        return await exchange(await this.located, isRetry);
      } catch (error) {
        if (!(error instanceof HttpError) || error.passing) this.located = undefined;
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
    const losers = new AbortController();
    const ask = async (origin: string) => {
      await fetchJson(this.url(origin, probe.path, probe.query), {
        timeoutMs: PROBE_TIMEOUT_MS,
        signal: losers.signal,
      });
      this.everAnswered = true;
      return origin;
    };
    try {
      return await Promise.any(candidates.map(ask));
    } catch (error) {
      const faults: HttpError[] = (error as AggregateError).errors;
      // Silence from an address that never answered means a wrong address, which waiting does not mend.
      const telling = faults.find(
        (fault) => fault.reason === "Kerberos" || (fault.passing && (this.everAnswered || !isUnreachable(fault))),
      );
      throw (
        telling ??
        new EnvironmentError(`found no ${name}. ${faults.map((fault) => fault.message).join(". ")}.\n${remedy}`)
      );
    } finally {
      losers.abort();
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
  throw new HttpError(`${url.origin} redirects to no answer`, "redirect", true);
}

export async function fetchJson<T>(url: URL, request?: Request): Promise<T> {
  const body = await fetchText(url, request);
  try {
    return body ? JSON.parse(body) : (undefined as T);
  } catch {
    throw new HttpError(`${url.origin} does not answer as Hadoop does`, "not JSON", false);
  }
}

import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { HttpError } from "../http.js";
import { isLoopback } from "../listen.js";
import type { ServerOptions } from "../serve-options.js";
import type { Transport } from "../transport.js";
import { showsProxy } from "./proxy.js";

const settingOf = ({ guardSetting = "`guarded`" }: Transport): string => guardSetting;

/** Who can reach the server, and so what stays closed for want of a guard. */
export class Exposure {
  readonly #listed: ReadonlySet<string>;
  #wasPublic = false;

  constructor(
    private readonly server: Server,
    private readonly options: ServerOptions,
    private readonly transports: readonly Transport[],
  ) {
    this.#listed = new Set(options.origins?.map((origin) => new URL(origin).origin));
  }

  /** Asked anew each time, since the user's own server may listen later. One that has stopped still has its peers. */
  get isPublic(): boolean {
    return (this.#wasPublic ||= this.options.publicUrl !== undefined || !isLoopback(this.server));
  }

  /** What is wrong if the server is public, no transport is guarded, and `insecure` does not say that this is meant. */
  get fault(): string | undefined {
    if (!this.isPublic || this.options.insecure || this.transports.some(({ guarded }) => guarded)) return undefined;
    const cures = this.transports.map((each) => `${settingOf(each)} for ${each.name} calls`);
    return (
      `This address is public, and anyone who reached it could start a call. Set ${cures.join("; ")}. ` +
      "To let everyone in, pass --insecure (`insecure: true`, HOLDLINE_INSECURE=1)."
    );
  }

  /** What an operator should know of a public server's settings. */
  notes(): string[] {
    const { insecure, authenticate, secret, metricsToken } = this.options;
    if (!this.isPublic) return [];
    const unguarded = this.transports.filter(({ guarded }) => !guarded);
    if (insecure && unguarded.length > 0)
      return ["This address is not only local, and anyone who can reach it can start a call."];
    return [
      unguarded.map((each) => `The ${each.name} transport is closed. To open it, set ${settingOf(each)}.`),
      insecure && !metricsToken ? "With `insecure` and no HOLDLINE_METRICS_TOKEN, the metrics are open." : [],
      authenticate && !secret ? "With no HOLDLINE_SECRET, a browser's token is good only at this replica." : [],
    ].flat();
  }

  /** Whether a request may use what has no guard: it comes straight from this machine, or `insecure` lets all in. */
  isTrusted(request: IncomingMessage): boolean {
    return this.options.insecure === true || !(this.isPublic || showsProxy(request, this.#listed));
  }

  /** For whatever has no guard. `setting` would give it one. */
  requireTrusted(request: IncomingMessage, setting: string): void {
    if (this.isTrusted(request)) return;
    const where = this.isPublic ? "on a public address" : "to a request through a proxy, a tunnel or another host name";
    throw new HttpError(403, `This is closed ${where}. Set ${setting}.`);
  }

  requireOpen(transport: Transport, request: IncomingMessage): void {
    if (!transport.guarded) this.requireTrusted(request, settingOf(transport));
    // Another site's page can borrow a visitor's cookies or password, but not a carrier's signature.
    if (!(transport.guarded && transport.carrier)) this.#requireOrigin(request);
  }

  /** The address that the client used, with no slash at its end. */
  baseUrl(request: IncomingMessage): string {
    if (this.options.publicUrl) return this.options.publicUrl.replace(/\/+$/, "");
    const secure = firstOf(request, "x-forwarded-proto") === "https" || "encrypted" in request.socket;
    const host = firstOf(request, "x-forwarded-host") || firstOf(request, "host");
    if (/^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/i.test(host)) return `${secure ? "https" : "http"}://${host}`;
    throw new HttpError(400, "The Host header is not a host name.");
  }

  /** Sets the CORS headers for a page whose origin is listed. */
  allowOrigin({ headers: { origin = "" } }: IncomingMessage, response: ServerResponse): void {
    if (!this.#listed.has(origin)) return;
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader("access-control-allow-credentials", "true");
    response.setHeader("access-control-expose-headers", "retry-after");
  }

  /** Refuses another site's page. A client that is no browser sends no Origin, and passes. */
  #requireOrigin(request: IncomingMessage): void {
    const { origin, host } = request.headers;
    if (origin === undefined || this.#listed.has(origin)) return;
    if (URL.canParse(origin)) {
      const { publicUrl, insecure } = this.options;
      const page = new URL(origin);
      if (publicUrl && page.origin === new URL(publicUrl).origin) return;
      const ours = [host, firstOf(request, "x-forwarded-host")];
      if (page.host && ours.includes(page.host) && (insecure || cannotBeRebound(page))) return;
    }
    throw new HttpError(403, "This page's origin is not in HOLDLINE_ORIGINS.");
  }
}

/** Each proxy on the way may add a value to a header. */
function firstOf({ headers }: IncomingMessage, name: string): string {
  return String(headers[name] ?? "")
    .replace(/,.*/s, "")
    .trim();
}

/** A site can point its own name at this machine, and its Origin then matches Host. It cannot bring our certificate. */
function cannotBeRebound({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || /(^|\.)localhost$/.test(hostname) || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0;
}

import { createHmac, randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { equalSecrets } from "../../core/secrets.js";
import { SECRET_HEADER } from "../page/data.js";
import type { ServerOptions } from "../serve-options.js";
import type { Exposure } from "./exposure.js";

/** Who sees what a caller must not: tools' arguments and results, the timeline, and the page's panels and controls. */
export class Operator {
  /** The page's secret. Replicas that share a `secret` or an `apiKey` make the same one, and it gives away neither. */
  readonly secret: string;
  readonly #waived: boolean;

  constructor(
    private readonly options: ServerOptions,
    private readonly exposure: Exposure,
  ) {
    const seed = options.secret ?? options.apiKey ?? randomBytes(32);
    this.secret = createHmac("sha256", seed).update("page").digest("hex").slice(0, 32);
    this.#waived = options.page !== false && options.page?.secret === false;
  }

  /** Whether the request may have the secret without showing it. */
  waivedFor(request: IncomingMessage): boolean {
    return this.#waived && this.exposure.isTrusted(request);
  }

  /** Whether the request carries the secret. With no page, none does. */
  sent({ headers }: IncomingMessage): boolean {
    return this.options.page !== false && equalSecrets(String(headers[SECRET_HEADER]), this.secret);
  }

  /** The page's address. The secret is its fragment, which a browser sends to no server or proxy. */
  pageUrl(base: string): string | undefined {
    const { page, apiKey, insecure, publicUrl = base } = this.options;
    if (page === false) return undefined;
    const needless = apiKey !== undefined || (this.#waived && (insecure || !this.exposure.isPublic));
    return `${publicUrl.replace(/\/+$/, "")}/${needless ? "" : `#secret=${this.secret}`}`;
  }
}

import { createHmac } from "node:crypto";
import type { Clock } from "../../core/clock.js";
import { equalSecrets } from "../../core/secrets.js";

export const TOKEN_LIFE_MS = 300_000;

/** Proof, good for 5 minutes, that this server, or one with the same secret, vouched for some data. */
export class Tokens {
  constructor(
    private readonly secret: string,
    private readonly clock: Clock,
  ) {}

  sign(data: string): string {
    const expiry = String(this.clock.date().getTime() + TOKEN_LIFE_MS);
    return `${expiry}.${this.#mac(expiry, data)}`;
  }

  verify(token: string, data: string): boolean {
    const [expiry = "", mac = ""] = token.split(".");
    return equalSecrets(mac, this.#mac(expiry, data)) && Number(expiry) > this.clock.date().getTime();
  }

  #mac(expiry: string, data: string): string {
    return createHmac("sha256", this.secret).update(`${expiry}.${data}`).digest("base64url");
  }
}

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** What `POST /start` decided about a call. */
export interface Grant {
  ticket: string;
  expiresAt: number;
  params: Record<string, unknown>;
  /** The client is the built-in page, with its secret. */
  operator: boolean;
}

/** Carries a grant through a browser and a proxy's log, neither of which can read or change it. */
export class GrantSeal {
  readonly #key: Buffer;

  constructor(secret: string) {
    this.#key = createHmac("sha256", secret).update("browser token").digest();
  }

  seal(grant: Grant): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, iv);
    const text = Buffer.concat([cipher.update(JSON.stringify(grant)), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), text]).toString("base64url");
  }

  /** Undefined unless it was sealed with the same secret. */
  open(token: string): Grant | undefined {
    const bytes = Buffer.from(token, "base64url");
    // The decoder skips what is not base64.
    if (bytes.toString("base64url") !== token) return undefined;
    try {
      const cipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
      cipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      const text = Buffer.concat([cipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), cipher.final()]);
      return JSON.parse(text.toString()) as Grant;
    } catch {
      return undefined;
    }
  }
}

import { randomBytes } from "node:crypto";
import { type Host, reportError } from "../../call/host.js";
import { withDeadline } from "../../core/deadline.js";
import { errorMessage } from "../../core/error-message.js";
import { unavailable } from "../admission.js";
import { HttpError } from "../http.js";
import { TOKEN_LIFE_MS } from "./tokens.js";

/** How long the journal may take: briefly if the call is answered without its word, and longer if it is refused. */
const WAIT_SECS = { answered: 0.8, refused: 4 };
/** A carrier opens its stream at once, on any replica, and does not try again. */
const CARRIER_GRACE_MS = 10_000;
const RETRY_MS = 5000;

/** Makes a token single-use. A ticket is an id to sign into one, and names the replica that issued it, and when. */
export class Tickets {
  readonly #replica = randomBytes(6).toString("hex");
  /** Until when each must be remembered, in the order of spending. */
  readonly #spent = new Map<string, number>();

  constructor(
    private readonly host: Host,
    /** Another process may verify this one's tokens, so the journal must know too. */
    private readonly shared: boolean,
  ) {}

  /** Spares the first caller the wait for a journal that nothing else has opened. */
  async open(): Promise<void> {
    if (this.shared) await this.host.journal.open().catch((error: unknown) => this.#report(error));
  }

  issue(): string {
    return `${this.#replica}-${this.#now()}-${randomBytes(9).toString("hex")}`;
  }

  /** Resolves the first time, and rejects with an `HttpError` after that. */
  async spend(ticket: string, carrier = false): Promise<void> {
    const [replica, issuedAt] = ticket.split("-");
    const until = Number(issuedAt) + TOKEN_LIFE_MS;
    const used = new HttpError(409, "The token has been used. Each call needs a new one.");
    for (const [each, lapse] of this.#spent) {
      if (lapse > this.#now()) break;
      this.#spent.delete(each);
    }
    if (this.#spent.has(ticket) || !(until > this.#now())) throw used;
    this.#spent.set(ticket, until);
    if (!this.shared) return;

    // With no journal to ask, only one replica may take the ticket, or each would give it a call.
    const answered = replica === this.#replica || (carrier && this.#now() - Number(issuedAt) < CARRIER_GRACE_MS);
    const { clock, journal } = this.host;
    const secs = WAIT_SECS[answered ? "answered" : "refused"];
    const first = await withDeadline({ clock, secs, what: "It" }, () => journal.spend(ticket, until)).catch(
      (error: unknown) => {
        this.#report(error);
        if (answered) return (this.#spendLater(ticket, until), true);
        this.#spent.delete(ticket);
        throw unavailable("The token cannot be checked at this replica just now.");
      },
    );
    if (!first) throw used;
  }

  /** So that the other replicas refuse it once the journal is back. */
  #spendLater(ticket: string, until: number): void {
    const { clock, journal } = this.host;
    if (this.#now() >= until) return;
    clock.after(RETRY_MS, () => void journal.spend(ticket, until).catch(() => this.#spendLater(ticket, until)));
  }

  #report(error: unknown): void {
    reportError(this.host, `The journal cannot record used tokens: ${errorMessage(error)}`, error);
  }

  #now(): number {
    return this.host.clock.date().getTime();
  }
}

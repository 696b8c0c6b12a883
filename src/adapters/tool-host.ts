import { type Call, type CallActions, type CallIdentity, createCall, type WriteEvent } from "../core/call.js";
import { type Clock, systemClock } from "../core/clock.js";
import { errorMessage } from "../core/error-message.js";
import { runListener } from "../core/listeners.js";
import { resolvePacing } from "../core/pacing.js";
import { SetupError } from "../core/setup-error.js";
import type { Journal, WriteOrigin } from "../journal/journal.js";
import { DEFAULT_JOURNAL, openJournal } from "../journal/open.js";
import { english } from "../speech/english/index.js";
import type { Language } from "../speech/language.js";
import { ToolSession } from "../tools/session.js";
import { definitionsOf, isTool, type Tool, type ToolDefinition } from "../tools/tool.js";
import { PrivateValues } from "../tools/values/private-values.js";
import { Ledger } from "../tools/writes/ledger.js";
import { originOf, UNNAMED } from "../tools/writes/origin.js";
import { recoverWrites } from "../tools/writes/recovery.js";
import { sharing } from "../tools/writes/sharing.js";

/** The options of the adapters. Vapi runs no writes, so it takes only `language` and `onError`. */
export interface AdapterOptions {
  /** Part of each write's key. Give each agent and tenant its own, and keep it across releases. Default "bot". */
  name?: string;
  /** The stock lines, the spoken form and what counts as a yes. Default `english`. */
  language?: Language;
  /** A SQLite path or a PostgreSQL URL. Default: `HOLDLINE_JOURNAL`, or else ".holdline/journal.db". */
  journal?: string;
  /** How many days the journal keeps a settled write. Default 30. */
  retentionDays?: number;
  /** Gets the detail that the caller and the model never do, less `pii` values. Default: `console.warn`. */
  onError?: (error: Error) => void;
  /** A write changed its state, which it can do after its call has ended. Default: none. */
  onWrite?: (event: WriteEvent, call: Call) => void;
}

/** The tool policy of one call that another runtime carries. */
export interface HostedCall extends Pick<ToolHost, "tools" | "language" | "clock"> {
  call: Call;
  toolSession: ToolSession;
  ledger: Ledger;
  /** Add each tool call's `pii` arguments, so that errors lose them. */
  hidden: PrivateValues;
  /** Aborts when the call ends. Writes go on. */
  signal: AbortSignal;
  report: (error: unknown, what: string) => void;
  /** Runs the user's code, and reports it as `what` if it throws or rejects. */
  notify(what: string, listener: () => unknown): void;
  /** Resolves once each write is done, refused or found unknown. */
  end(): Promise<unknown>;
}

/** What the calls under one adapter share: the tools, the journal and its recovery. */
export class ToolHost {
  readonly tools: ReadonlyMap<string, ToolDefinition>;
  readonly language: Language;
  readonly readTimeoutSecs = resolvePacing().timeoutSecs;
  readonly #name: string;
  readonly #journal: Journal;
  readonly #closed = new AbortController();
  #recovering = false;
  /** The number that was dialled. Tools made for one session may reach only that number's backend. */
  #to: string | undefined;

  constructor(
    owner: string,
    tools: readonly Tool[],
    private readonly options: AdapterOptions,
    readonly clock: Clock = systemClock,
  ) {
    if (!Array.isArray(tools) || !tools.every(isTool)) throw new SetupError(`${owner}: give it a list of tool()s.`);
    this.tools = definitionsOf(tools);
    const twice = tools.find((each) => this.tools.get(each.name) !== each);
    if (twice) throw new SetupError(`${owner}: two tools are named "${twice.name}". Rename one.`);
    this.language = options.language ?? english;
    this.#name = options.name ?? UNNAMED;
    this.#journal = openJournal(options.journal ?? (process.env.HOLDLINE_JOURNAL?.trim() || DEFAULT_JOURNAL));
  }

  /** Tools that never write get no journal. */
  get #writes(): boolean {
    return [...this.tools.values()].some((tool) => tool.effect === "write");
  }

  get #origin(): WriteOrigin {
    return originOf(this.#journal, [this.#to], [...this.tools.values()]);
  }

  async openJournal(): Promise<void> {
    if (this.#writes) await this.#journal.open();
  }

  open(identity: CallIdentity, actions: CallActions): HostedCall {
    const { tools, clock, language } = this;
    const [call, hidden, ended] = [createCall(identity, actions), new PrivateValues(), new AbortController()];
    const report = (error: unknown, what: string): void => this.report(error, what, hidden);
    this.#to = call.to;
    const ledger = new Ledger({
      store: { journal: sharing(this.#journal, () => this.#origin), clock, onError: report },
      bot: this.#name,
      callId: call.id,
      callEnded: ended.signal,
      onWrite: (event) => this.#wrote(event, call, hidden),
    });
    const toolSession = new ToolSession({ call, clock, ledger, onError: report }, () => this);
    const notify: HostedCall["notify"] = (what, listener) => runListener(listener, (error) => report(error, what));
    const end = (): Promise<unknown> => {
      ended.abort(new DOMException("The call has ended", "AbortError"));
      return ledger.settled();
    };
    return { tools, language, clock, call, toolSession, ledger, hidden, signal: ended.signal, report, notify, end };
  }

  report(error: unknown, what: string, hidden?: PrivateValues): void {
    const message = `${what}: ${errorMessage(error)}`;
    const { onError = ({ message }: Error): void => console.warn(`holdline: ${message}`) } = this.options;
    runListener(
      () => onError(new Error(hidden?.redact(message) ?? message)),
      () => {},
    );
  }

  /** Stops the recovery, and closes the journal. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#journal.close();
  }

  /** Keeps the journal recovered, and so the process alive, until `close`. */
  recover(): void {
    if (this.#recovering || !this.#writes) return;
    this.#recovering = true;
    void recoverWrites({
      journal: this.#journal,
      clock: this.clock,
      signal: this.#closed.signal,
      bot: this.#name,
      origin: this.#origin,
      retentionDays: this.options.retentionDays,
      botFor: () => Promise.resolve({ name: this.#name, tools: this.tools }),
      onWrite: (event, call) => this.#wrote(event, call),
      onError: (error, what, hidden) => this.report(error, what, hidden),
    });
  }

  #wrote(event: WriteEvent, call: Call, hidden?: PrivateValues): void {
    const onError = (error: unknown): void => this.report(error, "A write listener", hidden);
    runListener(() => call.emit("write", event), onError);
    runListener(() => this.options.onWrite?.(event, call), onError);
  }
}

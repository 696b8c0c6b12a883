import { assemble, optionsOf } from "../bot/assemble.js";
import type { Bot } from "../bot/define-bot.js";
import { type Call, type CollectDigitsOptions, createCall, type EndReason } from "../core/call.js";
import type { Timer } from "../core/clock.js";
import { type Deadline, sleep, withDeadline } from "../core/deadline.js";
import { shielded } from "../core/listeners.js";
import type { ServiceUsage } from "../core/monitor.js";
import { Activity } from "../pipeline/activity.js";
import { callActions, collectDigits } from "../pipeline/call-actions.js";
import type { CallContext } from "../pipeline/call-context.js";
import { EndFrame, EndRequestFrame, type Frame, InputDTMFFrame } from "../pipeline/frames/index.js";
import { unrecorded } from "../pipeline/outside.js";
import { type FrameObserver, Pipeline } from "../pipeline/pipeline.js";
import { Secrets, shareSecrets } from "../pipeline/secrets.js";
import type { Tape } from "../recording/tape.js";
import { UsageTally } from "../services/usage.js";
import { traceCall } from "../telemetry/call-trace.js";
import { recordedJournal } from "../tools/recorded.js";
import { Ledger } from "../tools/writes/ledger.js";
import { apologise, holdWhileStarting } from "./bare-line.js";
import { CallExit } from "./call-exit.js";
import { CallReporter } from "./call-reporter.js";
import { CallWatcher } from "./call-watcher.js";
import type { Connection } from "./connection.js";
import { botFor, type Host } from "./host.js";
import { collectIn, lobbyFor } from "./lobby.js";
import { beginTape } from "./record.js";
import { admitted, scrubbedOutside } from "./scrubbed.js";

/** A bot function that has not returned this long after it asked for keys is waiting for them. */
const LOBBY_AFTER_MS = 100;
const ON_STUCK_TIMEOUT_SECS = 10;
const ON_CALL_END_TIMEOUT_SECS = 30;

/** One call, from its connection to its `onCallEnd`. */
export class LiveCall {
  readonly call: Call;
  /** Resolves when the call has ended, its writes have settled and `onCallEnd` has run. It never rejects. */
  readonly done: Promise<void>;
  activity = new Activity();
  readonly #reporter: CallReporter;
  readonly #watcher: CallWatcher;
  readonly #exit: CallExit;
  readonly #secrets = new Secrets(() => this.host.clock.now());
  readonly #usage = new UsageTally();
  /** What the bot function asked for before there was a pipeline. */
  readonly #early: Frame[] = [];
  #act = (frame: Frame): void => void this.#early.push(frame);
  #pipeline: Pipeline | undefined;
  #tape: Tape | undefined;
  #ledger: Ledger | undefined;
  #started = false;
  /** Settles when the pipeline has started, or the call has failed to. */
  #starting: Promise<unknown> | undefined;
  /** Covers the wait for the bot function and the processors' `setup`. */
  #hold: Timer | undefined;
  #botDeadline: Deadline | undefined;
  readonly #botKnown = new AbortController();
  /** The last pipeline that took keys for the bot function, and the end of its entry. */
  #lobby: { context: CallContext; over: Promise<unknown> } | undefined;

  constructor(
    private readonly host: Host,
    private readonly connection: Connection,
    private readonly observers: readonly FrameObserver[] = [],
  ) {
    const scrub = (text: string): string => (typeof text === "string" ? this.#secrets.scrub(text) : text);
    const collect = async (options?: CollectDigitsOptions): Promise<string> => {
      const keys = await this.#collect(options?.prompt ? { ...options, prompt: scrub(options.prompt) } : options);
      this.#reporter.hidden.add({ keys }, ["keys"]);
      return keys;
    };
    const actions = callActions((frame) => this.#act(frame), collect);
    this.call = createCall(connection.identity, { ...actions, say: (text, how) => actions.say(scrub(text), how) });
    this.#reporter = new CallReporter(host, this.call);
    this.#watcher = new CallWatcher(this.#reporter, connection, host.onWait);
    this.#exit = new CallExit(connection, this.#reporter);
    this.done = this.#run();
  }

  shutDown(): void {
    this.#exit.shutDown();
  }

  /** Ends the call as `maxCallSecs` does: the caller is told, and first hears any pending reply. */
  windUp(): void {
    this.#exit.windingUp = true;
    if (!this.#started || !this.#pipeline || this.connection.closed.aborted) return;
    this.call.say(this.#pipeline.callContext.language.phrases.timeUp, { protected: true });
    this.#act(new EndRequestFrame("time-limit"));
  }

  async #run(): Promise<void> {
    const { host, connection, call } = this;
    const trace = (this.#watcher.trace = traceCall(call, connection.transport, host.clock));
    this.#reporter.started(connection.transport, trace?.id);
    this.#hold = holdWhileStarting(connection, host.clock);
    let bot: Bot | undefined;
    try {
      bot = await this.#traced(() => botFor(host, call, [connection.closed], (each) => (this.#botDeadline = each)));
      if (this.#lobby) await this.#lobby.over;
      this.#starting = connection.closed.aborted ? undefined : this.#start(bot);
      this.#botKnown.abort();
      await this.#starting?.finally(() => this.#hold?.cancel());
      await this.#pipeline?.done;
    } catch (error) {
      this.#hold.cancel();
      this.#pipeline?.cancel();
      if (!connection.closed.aborted) {
        this.#exit.reason = "error";
        this.#reporter.failed(error, "The bot could not start");
        await apologise(connection, host.clock);
      }
    }
    this.#hold.cancel();
    await this.#finish(bot, this.#exit.close());
  }

  async #start(bot: Bot): Promise<void> {
    const { host, connection, call } = this;
    const services = bot.pipeline ? undefined : host.servicesFor(bot);
    const options = optionsOf(bot, () => this.#handOff(bot));
    const pipeline = services ? new Pipeline(assemble(bot, call, services), options) : (bot.pipeline as Pipeline);
    this.#pipeline = pipeline;
    const { callContext } = pipeline;
    this.activity = callContext.activity;
    shareSecrets(callContext, this.#secrets);
    const tape = (this.#tape = host.tapeFor?.(host.clock, call.id, (error) =>
      this.#reporter.failed(error, "The recording"),
    ));
    const [clock, untraced] = [tape?.clock ?? host.clock, scrubbedOutside(tape ?? unrecorded, this.#secrets)];
    const outside = this.#watcher.trace?.follow(untraced, clock) ?? untraced;
    this.#watcher.follow(call, callContext, clock);
    const ended = new AbortController();
    const ledger = (this.#ledger = new Ledger({
      store: { journal: recordedJournal(host.journal, outside), clock, onError: this.#reporter.failed },
      bot: bot.name,
      callId: call.id,
      callEnded: ended.signal,
      onWrite: (event, recovered) => {
        tape?.wrote(event);
        this.#reporter.write(event, recovered);
      },
    }));
    const { audioInSampleRate, audioOutSampleRate } = connection;
    const observers = [
      this.#watcher.observe,
      connection.observer?.(call, this.#watcher.tools) ?? [],
      this.observers,
    ].flat();
    // Through a port, so that a recording keeps it for its timeline.
    const used = outside.port("usage", (usage: ServiceUsage) => {
      this.#usage.add(usage);
      this.#reporter.usage(usage);
      this.#watcher.used(usage);
    });
    const monitor = { health: host.health, used };
    pipeline.attach({
      clock,
      audioInSampleRate,
      audioOutSampleRate,
      observers,
      onHop: tape?.hop,
      call,
      line: connection,
      writes: ledger,
      leave: (request, signal) => this.#exit.leave(request, signal),
      outside,
      monitor,
    });
    if (tape) beginTape(tape, { bot, connection, services, pipeline });
    pipeline.on("downstream", (frame) => {
      if (frame instanceof EndFrame) this.#exit.reason ??= "ended";
    });
    const onClosed = outside.port("closed", () => {
      ended.abort();
      pipeline.cancel();
    });
    connection.closed.addEventListener("abort", () => onClosed());
    const queue = (frame: Frame): void => pipeline.queueFrame(frame);
    this.#act = outside.frames("call", queue);
    for (const frame of this.#early.splice(0)) this.#act(frame);
    // Before the start, so that a client's wish for no audio holds for the greeting too.
    const receive = outside.frames("line", queue);
    // Keys that trail the bot function's entry are as secret as the entry.
    connection.listen((frame) => {
      if (!(frame instanceof InputDTMFFrame && this.#lobby?.context.keypad?.collecting))
        receive(admitted(frame, callContext));
    });
    await outside.ask("start", () => {});
    await pipeline.start();
    this.#started = true;
    if (this.#exit.windingUp) this.windUp();
  }

  async #collect(options: CollectDigitsOptions | undefined): Promise<string> {
    const { host, connection } = this;
    if (!this.#starting) await sleep(host.clock, LOBBY_AFTER_MS, this.#botKnown.signal);
    if (this.#starting || connection.closed.aborted) {
      if (!this.#started) await this.#starting;
      return collectDigits(this.#pipeline?.callContext, options);
    }
    if (this.#lobby?.context.signal.aborted === false) throw new Error("collectDigits is already waiting for keys");
    const lobby = lobbyFor(host, connection, [this.#watcher.observe, ...this.observers], Boolean(options?.prompt));
    this.activity = lobby.callContext.activity;
    shareSecrets(lobby.callContext, this.#secrets);
    const resume = this.#botDeadline?.pause();
    this.#hold?.cancel();
    const keys = collectIn(lobby, connection, this.#early, options);
    const over = Promise.allSettled([keys]).then(() => {
      resume?.();
      if (!connection.closed.aborted) this.#hold = holdWhileStarting(connection, host.clock);
    });
    this.#lobby = { context: lobby.callContext, over };
    return keys;
  }

  async #finish(bot: Bot | undefined, reason: EndReason): Promise<void> {
    const { host, call } = this;
    this.#watcher.lineClosed();
    this.#reporter.ended(reason, this.#exit.cause);
    const writes = (await this.#ledger?.settled()) ?? [];
    const { transcript } = this.#watcher;
    const options = { clock: host.clock, secs: ON_CALL_END_TIMEOUT_SECS, what: "It" };
    const recording = await withDeadline(options, () => this.#tape?.end(reason)).catch((error: unknown) => {
      this.#reporter.failed(error, "The recording");
      return undefined;
    });
    await withDeadline(options, () =>
      this.#traced(() => bot?.onCallEnd?.({ call, reason, transcript, writes, usage: this.#usage.total, recording })),
    ).catch((error: unknown) => this.#reporter.failed(error, "onCallEnd"));
    this.#watcher.trace?.end(reason);
  }

  #traced<T>(work: () => T): T {
    return this.#watcher.trace ? this.#watcher.trace.within(work) : work();
  }

  async #handOff(bot: Bot): Promise<void> {
    const { closed } = this.connection;
    const options = { clock: this.host.clock, secs: ON_STUCK_TIMEOUT_SECS, what: "It", signals: [closed] };
    await withDeadline(options, ({ signal }) =>
      bot.onStuck?.({ call: this.call, signal: shielded(signal, this.#reporter.failed) }),
    ).catch((error: unknown) => {
      if (closed.aborted) return;
      this.#reporter.failed(error, "onStuck");
      this.call.say(bot.language.phrases.stillFailing);
    });
  }
}

import type { EventEmitter } from "eventemitter3";
import { systemClock } from "../core/clock.js";
import { Emitter } from "../core/emitter.js";
import { Scope } from "../core/scope.js";
import { SetupError } from "../core/setup-error.js";
import { ServiceHealth } from "../services/health.js";
import { DEFAULT_JOURNAL, openJournal } from "../journal/open.js";
import { definitionsOf } from "../tools/tool.js";
import { Admission } from "./admission.js";
import { endpointOf } from "./endpoints.js";
import { flushSpans } from "../telemetry/call-trace.js";
import type { BotSource } from "../bot/define-bot.js";
import { Exposure } from "./auth/exposure.js";
import { healthRoutes, whileLoading } from "./health.js";
import { type Host, reportError, type ServerEvents } from "../call/host.js";
import { keepJournal } from "../call/keep-journal.js";
import { guardMetrics } from "./auth/keys.js";
import { Operator } from "./auth/operator.js";
import { Tickets } from "./auth/tickets.js";
import { serverLog } from "./log.js";
import { drainOnUncaught } from "./uncaught.js";
import { listen, ownServer, urlOf } from "./listen.js";
import { LiveCalls } from "./live-calls.js";
import { serverMetrics } from "./metrics.js";
import { mount } from "./mount.js";
import { guardedPage } from "./page/guard.js";
import { prepare } from "../call/prepare.js";
import { recordingTo } from "../call/record.js";
import { reviewed } from "../bot/review.js";
import type { ServerOptions } from "./serve-options.js";
import type { Services } from "../services/types.js";

/** A running server, which is also the emitter of its calls' events. */
export interface BotServer extends EventEmitter<ServerEvents> {
  /** Where it listens, such as "http://127.0.0.1:7860". */
  readonly url: string;
  /** The page's address, with its secret where it needs one. Undefined if there is no page. */
  readonly pageUrl: string | undefined;
  /** The names of the services in use, and of the journal if there is one. For a bot function, the defaults. */
  readonly using: Readonly<Partial<Record<keyof Services | "journal", string>>>;
  /** False if the model in `using` says that it is not a chat model. */
  readonly usesChatModel: boolean;
  /** Ends every call, and resolves once their writes have settled. */
  close(): Promise<void>;
  /** Takes no new calls, gives the live ones `drainSecs` to finish, and then closes. */
  drain(): Promise<void>;
}

/** Resolves when the services are loaded and calls can come in. */
export async function startServer(
  source: BotSource,
  options: ServerOptions,
  defaults: Pick<Host, "servicesFor" | "defaultVad">,
): Promise<BotServer> {
  const { port = 7860, host: address = "127.0.0.1", page = {}, transports = [] } = options;
  const clock = new Scope(options.clock ?? systemClock);
  const events = new Emitter<ServerEvents>();
  const log = serverLog(options.logger);
  const journal = openJournal(options.journal ?? DEFAULT_JOURNAL);
  // Before the journal's recovery, which raises events.
  const metrics = serverMetrics(events);
  const health = new ServiceHealth(clock, ({ kind, name }, down) => {
    metrics.down(kind, name, down);
    if (down) log.warn({ kind, service: name }, "A service is down. Its fallback is used until a probe finds it well.");
    else log.info({ kind, service: name }, "A service is back in use.");
  });
  const host: Host = {
    source: reviewed(source, (finding) => log.warn(finding)),
    clock,
    journal,
    log,
    events,
    onWait: metrics.waited,
    health,
    ...defaults,
    tapeFor: options.record && (await recordingTo(options.record, log)),
  };
  const server = options.server ?? ownServer();
  const exposure = new Exposure(server, options, transports);
  const operator = new Operator(options, exposure);
  const tickets = new Tickets(host, options.secret !== undefined || transports.some(({ guarded }) => guarded));
  const calls = new LiveCalls(host);
  let unwatch: (() => void) | undefined;
  let unmount: (() => Promise<void>) | undefined;
  let closing: Promise<void> | undefined;
  let draining: Promise<void> | undefined;

  const close = async (): Promise<void> => {
    const ended = calls.shutDown();
    if (!options.server) server.close().closeAllConnections();
    await Promise.all([unmount?.(), ended]);
    clock.close();
    await Promise.all([journal.close(), flushSpans()]);
    unwatch?.();
  };

  try {
    if (!options.server) {
      // The port is taken before the models load, so that a clash shows at once.
      unmount = mount(server, host, whileLoading(transports));
      await listen(server, port, address);
    }
    if (exposure.fault) throw new SetupError(exposure.fault);
    const kept = await keepJournal(host, clock.signal, options, source);
    if (!kept) await tickets.open();
    const services = await prepare(host, clock.signal, options);
    const names = services && {
      llm: services.llm.name,
      stt: services.stt.name,
      tts: services.tts.name,
      vad: services.vad.name,
    };
    const bot = typeof source === "function" ? undefined : source;
    const examples = [...definitionsOf(bot?.tools).values()].flatMap((tool) => tool.spec.examples.slice(0, 2));
    const admission = new Admission(clock, log, metrics, options);
    const usesChatModel = services?.llm.isChatModel !== false;
    const facts = { services: names, usesChatModel, examples };
    const routes = {
      ...(page && guardedPage(page, facts, { exposure, operator }, options)),
      ...healthRoutes(admission),
      ...guardMetrics(metrics.routes, exposure, options.metricsToken),
    };
    const gatekeepers = { clock, admission, exposure, operator, tickets };
    const endpoints = transports.map((each) => endpointOf(each, gatekeepers, calls.add));
    await unmount?.();
    unmount = undefined;
    // The user's server may have begun to listen while the services loaded.
    if (exposure.fault) throw new SetupError(exposure.fault);
    unmount = mount(server, host, [{ routes }, ...endpoints]);

    const review = (): void => {
      if (exposure.fault) reportError(host, `Every transport is closed. ${exposure.fault}`, undefined);
      else for (const note of exposure.notes()) log.warn(note);
    };
    review();
    if (!exposure.isPublic) server.once("listening", review);
    clock.signal.addEventListener("abort", () => server.off("listening", review));
    const using = { ...names, ...(kept && { journal: kept.name }) };
    const closeOnce = (): Promise<void> => (closing ??= close());
    const drain = (): Promise<void> =>
      closing ?? (draining ??= calls.drain(admission, options.drainSecs ?? 300).then(closeOnce));
    unwatch = drainOnUncaught(host, drain);
    const running = Object.assign(events, { url: "", pageUrl: "", using, usesChatModel, close: closeOnce, drain });
    return Object.defineProperties(running, {
      url: { get: () => urlOf(server) },
      pageUrl: { get: () => operator.pageUrl(urlOf(server)) },
    });
  } catch (error) {
    await close();
    throw error;
  }
}

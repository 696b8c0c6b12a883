import type { Call, CallEvents, EndReason, ToolEvent, WriteEvent } from "../core/call.js";
import { errorMessage } from "../core/error-message.js";
import type { ServiceUsage } from "../core/monitor.js";
import { PrivateValues } from "../tools/values/private-values.js";
import { type Host, raise, reportError, type ServerEvents } from "./host.js";

/** Tells the log, the call's listeners and the server's of what happens in one call. */
export class CallReporter {
  /** Cut from every error that it reports. */
  readonly hidden = new PrivateValues();

  constructor(
    private readonly host: Host,
    private readonly call: Call,
  ) {}

  started(transport: string, traceId: string | undefined): void {
    this.#log("call started", { transport, trace_id: traceId });
    this.#tellServer("call", this.call);
  }

  filler(text: string): void {
    this.#tellCall("filler", text);
    this.#tellServer("filler", text, this.call);
  }

  tool(event: ToolEvent): void {
    this.#log("tool", { tool: event.name, status: event.status, ms: Math.round(event.secs * 1000) });
    this.#tellCall("tool", event);
    this.#tellServer("tool", event, this.call);
  }

  write(event: WriteEvent, recovered = false): void {
    this.#tellCall("write", event);
    // Recovery has logged it, and told its own server.
    if (recovered) return;
    this.#log("write", event);
    this.#tellServer("write", event, this.call);
  }

  usage(usage: ServiceUsage): void {
    this.#tellServer("usage", usage, this.call);
  }

  error(message: string, thrown: unknown): void {
    reportError(this.host, message, thrown, this.call, this.hidden);
  }

  readonly failed = (error: unknown, what: string): void => this.error(`${what}: ${errorMessage(error)}`, error);

  ended(reason: EndReason, cause: string | undefined): void {
    this.#log("call ended", { reason, cause });
    this.#tellCall("end", reason);
    this.#tellServer("callEnd", this.call, reason);
  }

  #tellCall<Name extends keyof CallEvents>(name: Name, ...args: CallEvents[Name]): void {
    raise(this.host, this.call, name, args, this.hidden);
  }

  #tellServer<Name extends keyof ServerEvents>(name: Name, ...args: ServerEvents[Name]): void {
    raise(this.host, this.host.events, name, args, this.hidden);
  }

  #log(message: string, fields: object): void {
    this.host.log.info({ call: this.call.id, ...fields }, message);
  }
}

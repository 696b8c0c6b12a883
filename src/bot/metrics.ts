import type { EventEmitter } from "eventemitter3";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { ServerEvents } from "./host.js";
import { type Routes, send } from "./http.js";

/** Labels hold only tool names and fixed words, never anything of a caller's. */
export function metricsRoutes(events: EventEmitter<ServerEvents>): Routes {
  const registry = new Registry();
  const metric = (name: string, help: string, ...labelNames: string[]): ConstructorParameters<typeof Counter>[0] => ({
    name: `holdline_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const live = new Gauge(metric("calls", "Calls now live") as ConstructorParameters<typeof Gauge>[0]);
  const ended = new Counter(metric("calls_ended_total", "Calls that have ended", "reason"));
  const fillers = new Counter(metric("fillers_total", "Fillers and hold sounds played"));
  const writes = new Counter(metric("writes_total", "Writes that entered each state", "tool", "state"));
  const unknown = new Counter(metric("unknown_write_checks_total", "Looks at a write that left it unknown", "tool"));
  const errors = new Counter(metric("errors_total", "Errors logged"));
  const tools = new Histogram({
    name: "holdline_tool_seconds",
    help: "From a tool call to its outcome",
    labelNames: ["tool", "status"],
    buckets: [0.1, 0.25, 0.5, 1, 1.5, 2.5, 5, 10, 60],
    registers: [registry],
  });
  events.on("call", () => live.inc());
  events.on("callEnd", (_call, reason) => {
    live.dec();
    ended.inc({ reason });
  });
  events.on("filler", () => fillers.inc());
  events.on("tool", ({ name, status, secs }) => tools.observe({ tool: name, status }, secs));
  events.on("write", ({ tool, state }) => writes.inc({ tool, state }));
  events.on("unknownWrite", ({ tool }) => unknown.inc({ tool }));
  events.on("error", () => errors.inc());
  return {
    "GET /metrics": async (_request, response) => send(response, 200, registry.contentType, await registry.metrics()),
  };
}

import { once } from "node:events";
import { createInterface, type Interface } from "node:readline";
import { EventEmitter } from "eventemitter3";
import { pino } from "pino";
import type { Host } from "../call/host.js";
import { keepJournal } from "../call/keep-journal.js";
import { prepare } from "../call/prepare.js";
import { systemClock } from "../core/clock.js";
import { errorMessage } from "../core/error-message.js";
import { Scope } from "../core/scope.js";
import { DEFAULT_JOURNAL, openJournal } from "../journal/open.js";
import { InputDTMFFrame, InputTextRawFrame } from "../pipeline/frames/index.js";
import { mapBot } from "../testing/map-bot.js";
import { readServeOptions } from "../wiring/serve.js";
import { serviceDefaults } from "../wiring/services.js";
import { ChatLine, TEXT_SPEECH } from "./chat-line.js";
import { ChatView, PROMPT } from "./chat-view.js";
import { BOT_FLAGS, llmFlags, readFlags } from "./flags.js";
import { loadBot } from "./load-bot.js";
import { progressBar } from "./progress.js";
import { stopOn } from "./signals.js";
import { excuseKeys, SPEECH_ONLY } from "./unused-keys.js";

export async function chatCommand(args: string[]): Promise<void> {
  const { values, positionals } = readFlags(args, BOT_FLAGS);
  const llm = llmFlags(values);
  excuseKeys(SPEECH_ONLY);
  const loaded = await loadBot("chat", positionals);
  const options = readServeOptions({ ...loaded.options, journal: values.journal ?? loaded.options.journal });
  const view = new ChatView();
  const clock = new Scope(systemClock);
  const own = llm() ?? options.llm;
  const host: Host = {
    // Spare speech services would be loaded too.
    source: mapBot(loaded.source, (bot) => ({ ...bot, fallback: { llm: bot.fallback?.llm } })),
    clock,
    journal: openJournal(options.journal ?? DEFAULT_JOURNAL),
    log: pino({ enabled: false }),
    events: eventsShownOn(view),
    servicesFor: serviceDefaults({ ...TEXT_SPEECH, llm: own }),
  };
  const journal = await keepJournal(host, clock.signal, options, loaded.source);
  const bar = progressBar(process.stderr);
  const services = await prepare(host, clock.signal, { llm: own, onProgress: (each) => bar.update(each) }).finally(() =>
    bar.end(),
  );
  const model = typeof loaded.source === "function" ? undefined : services?.llm;
  if (model) console.error(`Model: ${model.name}${model.isChatModel === false ? ", which is not a chat model" : ""}`);
  if (journal) console.error(`Journal: ${journal.name}`);
  console.error("Tools run for real. /press 12# presses keys, and Ctrl-D hangs up.\n");

  let failed = false;
  // A tool's stray error must not cut a write short. Its message could hold the caller's details.
  process.on("unhandledRejection", () => view.error("A promise was rejected and not handled"));
  process.on("uncaughtException", () => {
    failed = true;
    view.error("An error was not caught");
  });
  host.events.on("callEnd", (_call, reason) => (failed ||= reason === "error"));
  const line = new ChatLine(host, view);
  stopOn(["SIGINT", "SIGTERM", "SIGHUP"], () => line.close());
  // As when the output is piped to `head`.
  process.stdout.on("error", () => line.close());
  await converse(line, view).catch((error: unknown) => {
    failed = true;
    view.error(errorMessage(error));
  });
  line.close();
  await line.live.done;
  clock.close();
  await host.journal.close();
  // The bot's module may hold connections open.
  process.stdout.write("", () => process.exit(failed ? 1 : 0));
}

function eventsShownOn(view: ChatView): Host["events"] {
  const events: Host["events"] = new EventEmitter();
  return events
    .on("tool", ({ name, status, secs }) => {
      if (status !== "awaiting_consent") view.note(`tool ${name}: ${status}, ${secs.toFixed(1)} s`);
    })
    .on("write", ({ tool, state }) => view.note(`write ${tool}: ${state}`))
    .on("unknownWrite", ({ tool, key }) => view.note(`write ${tool}: still unknown. See holdline journal show ${key}`))
    .on("error", (error) => view.error(error.message))
    .on("callEnd", (_call, reason) => view.note(`end of call: ${reason}`));
}

async function converse(line: ChatLine, view: ChatView): Promise<void> {
  const { stdin: input, stdout } = process;
  const terminal = input.isTTY && stdout.isTTY;
  await line.started();
  if (line.closed.aborted) return;
  const reader = createInterface({ input, prompt: PROMPT, ...(terminal && { output: stdout }) });
  line.closed.addEventListener("abort", () => reader.close());
  await (terminal ? followPerson : followPipe)(reader, line, view);
}

/** A line goes at once, so it can interrupt the bot. */
async function followPerson(reader: Interface, line: ChatLine, view: ChatView): Promise<void> {
  view.prompt = reader;
  reader.on("close", () => view.endPrompt()).prompt();
  reader.on("line", (text) => {
    view.prompt?.prompt();
    act(text.trim(), line, view);
  });
  await once(reader, "close");
}

/** Its lines come all at once, so each waits for its turn. */
async function followPipe(reader: Interface, line: ChatLine, view: ChatView): Promise<void> {
  for await (const text of reader) {
    if (text.trim() === "") continue;
    await line.callersTurn();
    if (line.closed.aborted) return;
    view.echo(line.live.activity.waitingForKeys ? text.replace(/\d/g, "x") : text);
    act(text.trim(), line, view);
  }
  await line.callersTurn({ background: true });
}

function act(text: string, line: ChatLine, view: ChatView): void {
  if (!text.startsWith("/")) return line.send(new InputTextRawFrame(text));
  const [, keys] = /^\/press\s+([\d*#\s]+)$/.exec(text) ?? [];
  if (!keys) return view.error("The only command is /press, with the keys 0 to 9, * and #, as in /press 12#");
  for (const key of keys.replace(/\s/g, "")) line.send(new InputDTMFFrame(key));
}

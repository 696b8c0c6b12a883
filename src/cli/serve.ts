import { relative } from "node:path";
import { SetupError } from "../core/setup-error.js";
import { exitAfterLog } from "../server/log.js";
import { env, numberOf } from "../server/serve-options.js";
import type { BotServer } from "../server/serve.js";
import { outliveRejections } from "../server/uncaught.js";
import { serve, type ServeOptions } from "../wiring/serve.js";
import { BOT_FLAGS, llmFlags, readFlags } from "./flags.js";
import { loadBot } from "./load-bot.js";
import { progressBar } from "./progress.js";
import { stopOn } from "./signals.js";

const LABELS = { llm: "Model", stt: "Hearing", tts: "Voice", vad: "VAD", journal: "Journal" };

export async function serveCommand(args: string[]): Promise<void> {
  const { values, on, positionals } = readFlags(
    args,
    [...BOT_FLAGS, "port", "host", "public-url", "record", "record-max-mb", "max-calls", "max-lag-secs", "drain-secs"],
    ["record-audio", "no-page", "insecure"],
  );
  const { port } = values;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65_535)) {
    throw new SetupError(`--port is "${port}". Give a whole number from 0 to 65535.`);
  }
  const llm = llmFlags(values);

  const { source, options } = await loadBot("serve", positionals);
  const folder = values.record ?? options.record?.folder ?? env("HOLDLINE_RECORD");
  const audio = on.includes("record-audio") || options.record?.audio;
  if (audio && folder === undefined) throw new SetupError("--record-audio needs a folder. Add --record FOLDER.");
  const maxMb = numberOf(values["record-max-mb"]) ?? options.record?.maxMb;
  const botFile = relative(".", positionals[0] ?? "");
  const bar = progressBar(process.stderr);
  if (process.stderr.isTTY) console.error("Loading the services...");
  const settings: ServeOptions = {
    ...options,
    port: port === undefined ? options.port : Number(port),
    host: values.host ?? options.host,
    journal: values.journal ?? options.journal,
    publicUrl: values["public-url"] ?? options.publicUrl,
    page: on.includes("no-page") ? false : options.page,
    insecure: on.includes("insecure") || options.insecure,
    maxCalls: numberOf(values["max-calls"]) ?? options.maxCalls,
    maxLagSecs: numberOf(values["max-lag-secs"]) ?? options.maxLagSecs,
    drainSecs: numberOf(values["drain-secs"]) ?? options.drainSecs,
    record: folder === undefined ? options.record : { ...options.record, folder, audio, botFile, maxMb },
    llm: llm() ?? options.llm,
    onProgress: (progress) => bar.update(progress),
  };
  const server = await serve(source, settings).finally(() => bar.end());
  outliveRejections();
  stopOn(["SIGINT", "SIGTERM"], (signal) => {
    void (signal === "SIGTERM" ? server.drain() : server.close()).then(exitAfterLog);
  });
  console.log(banner(server));
}

function banner({ using, usesChatModel, url, pageUrl }: BotServer): string {
  const lines = Object.entries(using).map(
    ([kind, name]) => `  ${LABELS[kind as keyof typeof LABELS].padEnd(8)} ${name}`,
  );
  if (!usesChatModel) {
    lines.push(
      "",
      "The tool picker is not a chat model, and ignores `instructions`. For a chat model, set OPENAI_API_KEY,",
      "or pass --llm-url URL --llm-model NAME.",
    );
  }
  lines.push("", `Holdline is ready at ${url}`);
  if (pageUrl && pageUrl !== `${url}/`) lines.push(`Open its page at ${pageUrl}`);
  return lines.join("\n");
}

import type { Server } from "node:http";
import { Server as NetServer } from "node:net";
import type { Logger } from "pino";
import { z } from "zod";
import type { RecordOptions } from "../call/record.js";
import type { Clock } from "../core/clock.js";
import { hasMethod, option } from "../core/options.js";
import { SetupError } from "../core/setup-error.js";
import type { LlmService, PrepareOptions } from "../services/types.js";
import type { Authenticate } from "./auth/authenticate.js";
import type { PageOptions } from "./page/options.js";
import type { Transport } from "./transport.js";

/** The options of `serve()` that belong to no one carrier. */
export interface ServerOptions extends PrepareOptions {
  /** Default 7860. With 0, any free port. */
  port?: number | undefined;
  /** Default "127.0.0.1". */
  host?: string | undefined;
  /** Your own server, in place of `port` and `host`. You start and stop it. Default: a new one. */
  server?: Server;
  /** The address that callers reach, if a proxy hides it. Default: `HOLDLINE_PUBLIC_URL`. */
  publicUrl?: string | undefined;
  /** Seals the tokens of `POST /start`. Replicas must share it. Default: `HOLDLINE_SECRET`, or else one of its own. */
  secret?: string | undefined;
  /** Other sites whose pages may call `POST /start`. Default: `HOLDLINE_ORIGINS`, with commas between. */
  origins?: readonly string[] | undefined;
  /** A shared key that `POST /start` and the page ask for. Default: `HOLDLINE_API_KEY`. */
  apiKey?: string | undefined;
  /** Decides who may start a browser call, and with which `params`. It has 5 s. Default: none. */
  authenticate?: Authenticate | undefined;
  /** A bearer token that `GET /metrics` asks for. Default: `HOLDLINE_METRICS_TOKEN`. */
  metricsToken?: string | undefined;
  /** Leaves open, on a public address, whatever has no guard. Default: `HOLDLINE_INSECURE`, or else false. */
  insecure?: boolean | undefined;
  /** Your own transports, served beside the built-in ones. Default: none. */
  transports?: readonly Transport[];
  /** Calls at once, with sockets that have not started. Default: `HOLDLINE_MAX_CALLS`, or else 250. */
  maxCalls?: number | undefined;
  /** Seconds of lasting lag that turn new calls away; 0 for no limit. Default: `HOLDLINE_MAX_LAG_SECS`, or else 0.1. */
  maxLagSecs?: number | undefined;
  /** How long `drain()` lets calls go on, in seconds. Default: `HOLDLINE_DRAIN_SECS`, or else 300. */
  drainSecs?: number | undefined;
  /** False serves no page, and so does `HOLDLINE_PAGE=off` whatever is given here. Default: the stock page. */
  page?: PageOptions | false | undefined;
  /** A SQLite path or a PostgreSQL URL. Default: `HOLDLINE_JOURNAL`, or else ".holdline/journal.db". */
  journal?: string | undefined;
  /** How long the journal keeps a settled write, in days. Default 30. */
  retentionDays?: number;
  /** Records each call, personal data and all. Default: into the folder `HOLDLINE_RECORD`, or else off. */
  record?: RecordOptions | undefined;
  /** Replaces the bot's model. Default: none. */
  llm?: LlmService | undefined;
  /** Default: JSON lines on stderr, at `HOLDLINE_LOG_LEVEL` or else "info". */
  logger?: Logger;
  /** For tests. Default: the system's. */
  clock?: Clock;
}

const PORT = "must be a whole number from 0 to 65535";
export const urlOption = (alias: string, example: string): z.ZodType =>
  z.custom(
    (value) => typeof value === "string" && /^https?:\/\/[^\s?#]+$/.test(value) && URL.canParse(value),
    `(${alias}) must be an http or https URL with no query, such as ${example}`,
  );

const secs = (alias: string): z.ZodType =>
  z.custom(
    (value) => typeof value === "number" && value >= 0 && value <= 86_400,
    `(${alias}) must be a number of seconds, from 0 to 86400`,
  );
const key = (alias: string): z.ZodType =>
  z.custom(
    (value) => typeof value === "string" && /^[!-~]{16,}$/.test(value),
    `(${alias}) must be 16 or more ASCII characters with no spaces, such as \`openssl rand -hex 32\` gives`,
  );
const PATH = 'must be a path, such as "/kiosk"';
const ROUTES = 'must give a function for each route, such as "POST /kiosk/start"';
const transport = z.object(
  {
    name: option.text,
    guarded: option.flag.optional(),
    carrier: option.flag.optional(),
    routes: z.record(z.string().regex(/^[A-Z]+ \/\S*$/), option.callback, ROUTES).optional(),
    socketPaths: z.array(z.string(PATH).regex(/^\/\S*[^\s/]$/, PATH), "must be a list of paths"),
    accept: option.callback,
  },
  "must be { name, socketPaths, accept }",
);
const MB = "(--record-max-mb, HOLDLINE_RECORD_MAX_MB) must be a number of megabytes, or 0 to keep every recording";
const CALLS = "(--max-calls, HOLDLINE_MAX_CALLS) must be a whole number, 1 or more";

export const SERVER_SHAPE = {
  port: z.int(PORT).min(0, PORT).max(65_535, PORT).optional(),
  host: option.text.optional(),
  server: z.instanceof(NetServer, { error: "must be a Node HTTP server, such as createServer(app)" }).optional(),
  publicUrl: urlOption("--public-url, HOLDLINE_PUBLIC_URL", "https://bot.example.com").optional(),
  origins: z.array(urlOption("HOLDLINE_ORIGINS", "http://localhost:5173"), "must be a list of URLs").optional(),
  secret: key("HOLDLINE_SECRET").optional(),
  apiKey: key("HOLDLINE_API_KEY").optional(),
  authenticate: option.callback.optional(),
  metricsToken: key("HOLDLINE_METRICS_TOKEN").optional(),
  insecure: option.flag.optional(),
  transports: z.array(transport, "must be a list of transports").optional(),
  maxCalls: z.int(CALLS).min(1, CALLS).optional(),
  maxLagSecs: secs("--max-lag-secs, HOLDLINE_MAX_LAG_SECS").optional(),
  drainSecs: secs("--drain-secs, HOLDLINE_DRAIN_SECS").optional(),
  page: option.object.optional().or(z.literal(false)),
  journal: option.text.optional(),
  retentionDays: z.number("must be a number of days").positive("must be above 0").optional(),
  record: z
    .strictObject(
      {
        folder: option.text,
        audio: option.flag.optional(),
        botFile: option.text.optional(),
        maxMb: z.number(MB).min(0, MB).optional(),
      },
      "must be { folder, audio, maxMb }",
    )
    .optional(),
  llm: z.custom((value) => hasMethod(value, "stream"), "must be a service, such as openaiLlm()").optional(),
  logger: option.object.optional(),
  clock: option.object.optional(),
  onProgress: option.callback.optional(),
};

export function env(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** NaN for what is no number, which the option's check then names. */
export function numberOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
}

function envSwitch(name: string): boolean | undefined {
  const value = env(name);
  if (value === undefined) return undefined;
  if (/^(1|true|on)$/i.test(value)) return true;
  if (/^(0|false|off)$/i.test(value)) return false;
  throw new SetupError(`${name} is "${value}". Use 1, true or on, or 0, false or off.`);
}

export function serverFromEnv(given: ServerOptions): ServerOptions {
  const folder = env("HOLDLINE_RECORD");
  const record: RecordOptions | undefined = given.record ?? (folder === undefined ? undefined : { folder });
  return {
    ...given,
    record: record && { ...record, maxMb: record.maxMb ?? numberOf(env("HOLDLINE_RECORD_MAX_MB")) },
    publicUrl: given.publicUrl ?? env("HOLDLINE_PUBLIC_URL"),
    secret: given.secret ?? env("HOLDLINE_SECRET"),
    origins: given.origins ?? env("HOLDLINE_ORIGINS")?.match(/[^\s,]+/g) ?? undefined,
    apiKey: given.apiKey ?? env("HOLDLINE_API_KEY"),
    metricsToken: given.metricsToken ?? env("HOLDLINE_METRICS_TOKEN"),
    insecure: given.insecure ?? envSwitch("HOLDLINE_INSECURE"),
    // The bot file's `page` says what is on it. Whether there is one is the deployment's choice.
    page: envSwitch("HOLDLINE_PAGE") === false ? (false as const) : given.page,
    journal: given.journal ?? env("HOLDLINE_JOURNAL"),
    maxCalls: given.maxCalls ?? numberOf(env("HOLDLINE_MAX_CALLS")),
    maxLagSecs: given.maxLagSecs ?? numberOf(env("HOLDLINE_MAX_LAG_SECS")),
    drainSecs: given.drainSecs ?? numberOf(env("HOLDLINE_DRAIN_SECS")),
  };
}

#!/usr/bin/env node
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { parse, populate } from "dotenv";
import { errorMessage } from "../core/error-message.js";

const USAGE = `Usage:
  holdline serve BOT [--port 7860] [--host 127.0.0.1] [--public-url URL]
                     [--llm-url URL --llm-model NAME] [--journal PATH_OR_URL]
                     [--record FOLDER [--record-audio] [--record-max-mb 5000]] [--no-page] [--insecure]
                     [--max-calls 250] [--max-lag-secs 0.1] [--drain-secs 300]
      Serves a bot to browsers and to Twilio. BOT is a .ts, .js or .mjs file whose default export is the bot.
      A public address needs TWILIO_AUTH_TOKEN or HOLDLINE_API_KEY, or --insecure to let everyone in.
      SIGTERM lets live calls finish. Ctrl-C ends them.
  holdline chat BOT [--llm-url URL --llm-model NAME] [--journal PATH_OR_URL]
      Lets you type to a bot. Its tools are real. "/press 12#" presses keys.
  holdline replay FILE [BOT] [--processor NAME] [--ignore FRAME]...
      Runs a recorded call again, and shows the first difference. No tool or provider is called.
  holdline check BOT
      Reviews a bot for what goes wrong on calls.
  holdline timeline FILE [--out call.html]
      Draws a recorded call as one HTML file.
  holdline journal [list | show KEY | resolve KEY done|not-done | assign KEY BOT] [--journal PATH_OR_URL]
      Lists and settles writes whose outcome is unknown.

Settings are also read from .env in the current folder.`;

const COMMANDS = new Map<string, (args: string[]) => Promise<void>>([
  ["serve", async (args) => (await import("./serve.js")).serveCommand(args)],
  ["chat", async (args) => (await import("./chat.js")).chatCommand(args)],
  ["replay", async (args) => (await import("./replay.js")).replayCommand(args)],
  ["check", async (args) => (await import("./check.js")).checkCommand(args)],
  ["timeline", async (args) => (await import("./timeline.js")).timelineCommand(args)],
  ["journal", async (args) => (await import("./journal.js")).journalCommand(args)],
]);

async function main([name = "--help", ...args]: string[]): Promise<void> {
  if (name === "--version" || name === "-v") {
    const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
    return console.log(version);
  }
  if ([name, ...args].some((arg) => arg === "--help" || arg === "-h") || name === "help") return console.log(USAGE);
  const command = COMMANDS.get(name);
  if (!command) return fail(`There is no command "${name}". Use one of: ${[...COMMANDS.keys()].join(", ")}.`);
  loadDotEnv();
  await command(args);
}

function loadDotEnv(): void {
  // Python's virtual environments are often a folder of this name.
  if (statSync(".env", { throwIfNoEntry: false })?.isDirectory() ?? true) return;
  const text = new TextDecoder().decode(readFileSync(".env"));
  // Windows PowerShell's ">" writes UTF-16, in which no setting would be found.
  if (text.includes("\0")) fail(".env is not UTF-8 text. Save it again as UTF-8.");
  populate(process.env as Record<string, string>, parse(text));
}

function fail(message: string): never {
  console.error(`holdline: ${message}`);
  process.exit(1);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  const { name, code, stack } = (error ?? {}) as NodeJS.ErrnoException;
  if (String(code).startsWith("ERR_PARSE_ARGS")) fail(`${errorMessage(error).split(/\.\s/)[0]}. See holdline --help.`);
  // By name, since a bot may have loaded another copy of this package.
  fail(name === "SetupError" ? errorMessage(error) : (stack ?? errorMessage(error)));
});

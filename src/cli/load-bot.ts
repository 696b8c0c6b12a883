import { statSync } from "node:fs";
import { resolve } from "node:path";
import { createJiti } from "jiti";
import type { BotSource } from "../bot/define-bot.js";
import { checkSource } from "../bot/host.js";
import type { ServeOptions } from "../bot/serve-options.js";
import { errorMessage } from "../pipeline/error-message.js";
import { SetupError } from "../pipeline/setup-error.js";

/** Loads the one bot file that a command was given. Its `options` export, if any, is for `serve`. */
export async function loadBot(command: string, files: string[]): Promise<{ source: BotSource; options: ServeOptions }> {
  const [file] = files;
  if (file === undefined || files.length > 1)
    throw new SetupError(`Give one bot file, as in: holdline ${command} bot.ts`);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new SetupError(`There is no file ${file}. Give the path of a .ts, .js or .mjs file that exports a bot.`);
  }
  let module: { default?: unknown; options?: ServeOptions };
  try {
    module = await createJiti(import.meta.url, { interopDefault: false }).import(resolve(file));
  } catch (error) {
    const { name, code } = (error ?? {}) as NodeJS.ErrnoException;
    const message = errorMessage(error);
    if (name === "SetupError") throw error;
    if (code?.endsWith("MODULE_NOT_FOUND"))
      throw new SetupError(`${file}: ${message.split("\n")[0]}. Install it, or correct the import.`);
    if (message.startsWith("ParseError"))
      throw new SetupError(`${file} has a syntax error to fix: ${message.replace(/\s+/g, " ")}`);
    throw error;
  }
  const source = "default" in module ? module.default : module;
  checkSource(source, `The default export of ${file}`);
  return { source, options: module.options ?? {} };
}

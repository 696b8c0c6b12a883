import type { Bot, BotSource } from "../bot/define-bot.js";
import { SetupError } from "../core/setup-error.js";
import type { Journal, WriteOrigin } from "../journal/journal.js";
import type { Tool } from "../tools/tool.js";
import { digest } from "../tools/writes/digest.js";
import { originOf, UNNAMED } from "../tools/writes/origin.js";

/** What this process is serving. Bots from one factory differ only in what their code has captured, which no hash sees. */
const serving = new Set<{ journal: string; source: BotSource; seat: number }>();

/** The origin of a served bot, if it may write with no name. Throws if it could not be told from another's. */
export function servedOrigin(source: BotSource, journal: Journal, stopped: AbortSignal): WriteOrigin | undefined {
  if (typeof source !== "function" && (source.name !== UNNAMED || writesOf(source).length === 0)) return undefined;
  const own = { journal: journal.file ?? journal.name, source, seat: 0 };
  const others = [...serving].filter((each) => each.journal === own.journal && typeof each.source === typeof source);
  let origin: WriteOrigin;
  if (typeof source === "function") {
    // A function's bots may all have names, so it cannot be refused. It is known by its place in the start-up order.
    while (others.some((each) => each.seat === own.seat && each.source !== source)) own.seat++;
    origin = originOf(journal, [String(source)], []);
    origin.program = digest([origin.program, own.seat]);
  } else {
    const shares = (other: Bot): boolean => writesOf(source).every((tool) => other.tools.includes(tool));
    if (!others.every((each) => shares(each.source as Bot))) {
      throw new SetupError(
        `Two bots with no name share the journal ${journal.name}, so one could recover the other's writes. ` +
          `Give each its own, as in defineBot({ name: "clinic" }).`,
      );
    }
    origin = originOf(journal, [source.instructions, source.greeting], source.tools);
  }
  serving.add(own);
  stopped.addEventListener("abort", () => serving.delete(own));
  return origin;
}

function writesOf(bot: Bot): Tool[] {
  return bot.tools.filter(({ effect }) => effect === "write");
}

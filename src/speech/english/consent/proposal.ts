import { isPast, stem as stemOf } from "../word-forms.js";
import { toSpoken } from "../spoken.js";
import { ALSO_CALLED, type Action, REPLACING, UNDOING, actionOf } from "./actions.js";
import { listsOf } from "./lists.js";
import { type Mention, mentionsOf } from "./roles.js";
import { is, tokensOf } from "./tokens.js";
import { isUndoing, undoneBy } from "./undoing.js";

/** Only the end of a longer read-back is read. That bounds the work, and can only make fewer answers a yes. */
const MAX_CHARACTERS = 2000;
const MAX_WORDS = 400;
/** With no read-back, an answer may name these everyday actions and things. */
const ANY_READ_BACK = `Shall I book it? Shall I buy it? Shall I pay it? Shall I send it? Shall I play it? Shall I rent it?
  Shall I transfer the money? Shall I add it? Shall I create it? Shall I watch it? Shall I hear it? Shall I listen?
  The tickets, table, rooms, seats, car, taxi, ride, bus, flight, trip, hotel, visit, event,
  calendar, movie, film, song, music, date, time, birth. Shall I update the address?`;

/** What the caller was asked. */
export interface Proposal {
  /** Whether there was a read-back to go by. */
  known: boolean;
  /** The read-back as it is written, and then as it is said. */
  forms: Mention[][];
  /** Every word in either form, for a quick look-up. */
  words: ReadonlySet<string>;
  lists: Mention[][][];
  /** What the bot would do, as opposed to what the read-back only mentions: "with free cancellation". */
  actions: ReadonlySet<Action>;
  /** Whether it takes something away, as a cancellation or a return does. */
  undoes: boolean;
  /** The words for what it takes away. */
  undone: readonly Mention[];
  /** Whether it passes the caller to a person. */
  handsOff: boolean;
  /** Whether it puts a new value in the place of an old one. */
  replaces: boolean;
  /** The words of the tool's name. */
  toolWords: readonly string[];
}

const ANY_PROPOSAL = read(undefined, "");

export function proposalOf(readBack: string | undefined, tool = ""): Proposal {
  return readBack === undefined && tool === "" ? ANY_PROPOSAL : read(readBack, tool);
}

function read(readBack: string | undefined, tool: string): Proposal {
  const text = (readBack ?? ANY_READ_BACK).slice(-MAX_CHARACTERS);
  const written = mentionsOf(tokensOf(text).slice(-MAX_WORDS));
  const spoken = readBack === undefined ? [] : mentionsOf(tokensOf(toSpoken(text)).slice(-MAX_WORDS));
  const name = tool.slice(0, 100).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
  const toolTokens = tokensOf(name);
  const toolWords = toolTokens.map(({ word }) => stemOf(word));
  // In "dispute_charge", the charge is no action.
  const isToolUndoing = toolTokens.slice(0, 1).some(isUndoing) && !is(toolTokens[0], "release leave");
  const offered = written.filter((_, index) => isOffered(written, index)).map(({ action }) => action);
  const takesAway = (action?: Action): boolean => action !== undefined && (UNDOING.has(action) || action === "return");
  const toolAction = toolWords.map(actionOf).find(Boolean);
  const undone = undoneBy(written, isToolUndoing || [...offered, toolAction].some(takesAway));
  const isToolsOwn =
    !undone ||
    (!isToolUndoing && offered.some(takesAway)) ||
    takesAway(toolAction) ||
    toolAction === actionOf(toolWords[0] ?? "");
  // "You are booked" tells what is to be undone.
  const told = written.filter((each, at) => undone && isPast(each.word) && is(written[at - 1], "is are"));
  const asked = offered.filter((action) => takesAway(action) || !told.some((each) => each.action === action));
  const named = [...asked, isToolsOwn ? toolAction : undefined].filter((action) => action !== undefined);
  // To change how a thing is paid for is to pay for it.
  if (written.some((each, at) => is(each, "payment") && each.objectOf === "change" && is(written[at + 1], "method")))
    named.push("pay");
  // "Raise" opens a ticket, and increases a limit.
  if (written.some(({ stem, isVerb }) => isVerb && stem === stemOf("raise"))) named.push("increase");
  const [from, to] = ["old", "new"].map((role) =>
    written.find((each, at) => each.role === role && each.number && each.phrase === at),
  );
  if (from && to && from.unit !== "date" && from.unit !== "time" && from.unit === to.unit) {
    named.push(Number(to.number?.parts.join(".")) > Number(from.number?.parts.join(".")) ? "increase" : "lower");
  }
  const spokenOf = written.flatMap(({ action, role }) =>
    role || (undone && !takesAway(action)) ? [] : (action ?? []),
  );
  const actions = named.length > 0 ? named : spokenOf;
  return {
    known: readBack !== undefined,
    forms: [written, spoken],
    words: new Set(
      [...written, ...spoken].flatMap(({ word, action }) => (action === "change" ? [word, action] : word)),
    ),
    lists: listsOf(written),
    actions: new Set(actions.flatMap((action) => [action, ...(ALSO_CALLED[action] ?? [])])),
    undoes: undone !== undefined || actions.some(takesAway),
    undone: undone ?? [],
    handsOff: written.some(
      (each, at) => is(each, "transfer connect") && is(written[at + 1], "you") && is(written[at + 2], "to with"),
    ),
    replaces: actions.some((action) => REPLACING.has(action) || ["increase", "lower", "transfer"].includes(action)),
    toolWords,
  };
}

/** Whether the read-back has one of these words. */
export function mentions({ words }: Proposal, choices: string): boolean {
  return choices.split(" ").some((word) => words.has(word));
}

/** "I'll cancel" and "proceed with the cancellation" offer an action. "You can cancel" and "free to cancel" do not. */
function isOffered(readBack: readonly Mention[], index: number): boolean {
  const mention = readBack[index];
  if (!mention?.action || mention.role === "denied") return false;
  const before = readBack.slice(Math.max(0, index - 4), index);
  const clause = mention.pause
    ? []
    : before.slice(
        Math.max(
          0,
          before.findLastIndex(({ pause }) => pause),
        ),
      );
  if (!mention.isVerb)
    return is(
      clause.findLast((each) => !is(each, "DET with this that")),
      "LIGHT PROCEED CONFIRM",
    );
  // "Ordered by mistake" and "was paid" tell of the past.
  if (isPast(mention.word) && !is(clause.at(-1), "be is are and")) return false;
  const isCallers = clause.some((each, at) => is(each, "you") && is(clause[at + 1], "can may could"));
  return !isCallers && !clause.some((each) => is(each, "if unless free until"));
}

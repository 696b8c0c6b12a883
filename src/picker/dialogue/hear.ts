import { isDeepStrictEqual } from "node:util";
import { fill } from "../fill.js";
import { isRefusal } from "../words/clauses.js";
import { isFactQuestion, says, type SmallTalk, stance, takeSmallTalk } from "../words/small-talk.js";
import { Utterance } from "../words/utterance.js";
import { asAnswer } from "./answer.js";
import { asPick } from "./choose.js";
import { abilities, choiceQuestion, lines, question } from "./lines.js";
import { isOpenQuestion, questionIn, wantsYesOrNo } from "./outcome.js";
import { advance, miss } from "./plan.js";
import { recall } from "./recall.js";
import {
  asides,
  askForDay,
  farewell,
  hangUpTool,
  nearness,
  requestBeside,
  route,
  routeAfterRefusal,
  routeByValues,
  start,
} from "./requests.js";
import { again, asRevision, retry } from "./revise.js";
import { forgetPerson, searchesAfresh, wantsItAfterAll } from "./second-thoughts.js";
import type { Dialogue, Step } from "./state.js";
import { agree, canRetry, decline, offerInPlay } from "./yes-or-no.js";

/** A turn that is nothing but a stock phrase. */
async function asSmallTalk(dialogue: Dialogue, talk: SmallTalk, text: string): Promise<Step | undefined> {
  const { last, asked, said } = dialogue;
  const proposal = last?.status === "awaiting_consent" && !last.dropped ? last : undefined;
  switch (talk) {
    case "repeat":
      // Only the runtime's own read-back can be consented to, so the call is made again.
      return proposal ? again(dialogue, proposal) : { say: said.replace(`${lines.missed} `, "") || lines.prompt };
    case "retry":
      if (last && (canRetry(last) || last === dialogue.lastRead)) return retry(dialogue, last);
      return last?.status === "unknown" ? { say: lines.cannot } : undefined;
    case "cancel": {
      if (proposal) return decline(dialogue);
      // With nothing in hand to drop, "cancel it" may be a request.
      const tool = dialogue.goal ? undefined : await route(dialogue, text, nearness.clear);
      if (tool && tool !== (await hangUpTool(dialogue))) return start(dialogue, tool, text);
      dialogue.begin();
      return { say: lines.declined };
    }
    case "goodbye":
      return farewell(dialogue);
    case "wait":
      return { say: lines.patience };
    case "help":
    case "hello":
      if (last?.status === "running") return { say: lines.working };
      if (last?.status === "cancelled" || proposal) return again(dialogue, last!);
      return { say: asked ? question(asked) : `${talk === "hello" ? "Hello. " : ""}${abilities(dialogue.tools)}` };
    default:
      return undefined;
  }
}

/** Values for the request in hand, given while it waits on something else. */
function asDetail(dialogue: Dialogue, text: string): Step | undefined {
  const errand = dialogue.related(dialogue.goal ?? dialogue.last?.tool);
  const turn = new Utterance(text);
  const changes = fill(turn, dialogue.about(errand));
  return changes.size && !asides(turn, errand).length ? advance(dialogue, changes) : undefined;
}

/** Decides one turn of the caller's. */
export async function hear(dialogue: Dialogue, text: string): Promise<Step> {
  const { proposal, lastRead } = dialogue;
  const step = await read(dialogue, text);
  if (!proposal || proposal.dropped || !("tool" in step) || step.tool === proposal.tool) return step;
  // "Which doctor is that with?" sounds like the search, but is about the read-back, which answers it.
  const sameSearch = step.tool === lastRead?.tool && isDeepStrictEqual(step.args, lastRead.args);
  const turn = new Utterance(text);
  const aboutIt = turn.has("(?:is|was|has|will) (?:it|that|this)") && !turn.has("only|all|other|else|free|available");
  return sameSearch && aboutIt ? again(dialogue, proposal) : step;
}

/** The readings of a turn are tried from the most particular to the least. */
async function read(dialogue: Dialogue, text: string): Promise<Step> {
  const { last, lastRead, proposal, asked } = dialogue;
  const turn = new Utterance(text);
  const side = stance(turn);
  const talk = takeSmallTalk(turn);
  const empty = !turn.leftover().length && !(side === "no" && turn.has("morning|afternoon|evening|pm|am$|anyone"));
  const stock = talk && empty ? await asSmallTalk(dialogue, talk, text) : undefined;
  if (stock) return stock;
  const refusing = side === "no" && isRefusal(turn);
  if (asked) {
    const instead = refusing ? await routeAfterRefusal(dialogue, text, nearness.request) : undefined;
    const elsewhere =
      instead && !dialogue.related(dialogue.goal).includes(instead) && !says(new Utterance(text), "unsure");
    return elsewhere ? start(dialogue, instead, text) : asAnswer(dialogue, asked, text);
  }
  const otherPerson = forgetPerson(dialogue, turn);
  const recalled = dialogue.goal ? undefined : recall(dialogue, text);
  if (recalled) return recalled;

  const search = await searchesAfresh(dialogue, text);
  if (search) return start(dialogue, search, text);

  const unsettled = last && /^(awaiting_consent|not_found|refused|timeout|failed|cancelled)$/.test(last.status);
  const revisable = unsettled ? last : lastRead;
  const keyed = /^DTMF: [12]$/.test(text.trim()) && (wantsYesOrNo(dialogue.said) || proposal);
  const bare = (empty && (side || talk)) || keyed;
  const picked = async (): Promise<Step | undefined> =>
    keyed && (last?.status !== "ok" || offerInPlay(dialogue)?.options.length === 1)
      ? undefined
      : asPick(dialogue, text);
  const revised = async (): Promise<Step | undefined> =>
    revisable && !bare ? asRevision(dialogue, revisable, text) : undefined;
  // Where the call in question has nothing to do with an offer, "no, nineteen eighty" corrects it and is no time of day.
  const apart =
    unsettled && !last.tool.issued.length && ![...dialogue.offers.values()].some(({ source }) => source === last.tool);
  const specific = apart ? ((await revised()) ?? (await picked())) : ((await picked()) ?? (await revised()));
  if (specific) return specific;
  if (proposal && (otherPerson || (await wantsItAfterAll(dialogue, text)))) return again(dialogue, proposal);

  const unanchored = lastRead || dialogue.goal ? undefined : await askForDay(dialogue, text);
  if (unanchored) return unanchored;

  // After a yes or a no, only a clear request is a request: "no, I don't want to book it" is not.
  const tool = bare
    ? undefined
    : refusing
      ? await routeAfterRefusal(dialogue, text, proposal ? nearness.clear : undefined)
      : await route(dialogue, text, side ? nearness.clear : undefined);
  const repeatsProposal = side === "no" && tool === proposal?.tool;
  if (tool && !repeatsProposal) return start(dialogue, tool, text, await requestBeside(dialogue, tool, text));
  const loose = bare ? undefined : lastRead && (await asRevision(dialogue, lastRead, text, true));
  if (loose) return loose;
  const detail = dialogue.goal && !bare ? asDetail(dialogue, text) : undefined;
  if (detail) return detail;
  const valued = bare || refusing ? undefined : await routeByValues(dialogue, text);
  if (valued) return start(dialogue, valued, text);

  if (side === "no")
    return empty && isOpenQuestion(questionIn(dialogue.said))
      ? farewell(dialogue)
      : decline(dialogue, talk === "thanks");
  if (talk === "thanks" && !(side && wantsYesOrNo(dialogue.said))) return { say: lines.welcome };
  if (side === "yes") {
    const request = bare || wantsYesOrNo(dialogue.said) ? undefined : await route(dialogue, text);
    return request ? start(dialogue, request, text) : agree(dialogue);
  }
  if (dialogue.choosing) return miss(dialogue);
  // "Who is that with?" is best answered by the read-back.
  if (proposal && !proposal.dropped)
    return empty && isFactQuestion(turn) ? again(dialogue, proposal) : { say: lines.unclear };
  if (empty && last?.status === "cancelled") return again(dialogue, last);
  if (empty && last?.status === "running") return { say: lines.working };
  const offer = offerInPlay(dialogue);
  const apology = empty ? lines.missed : lines.offTopic;
  const introduced = fill(new Utterance(text), dialogue.about([]));
  dialogue.remember(introduced);
  const opening = introduced.size ? "Thank you." : apology;
  const undecided = offer && offer.options.length > 1 && !offer.picked;
  return { say: `${opening} ${undecided ? choiceQuestion(offer) : abilities(dialogue.tools)}` };
}

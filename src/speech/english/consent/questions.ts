import { anyOf } from "../../words.js";
import { CHANGE, VALUE } from "../vocabulary.js";

const LEAD_IN = `(?:${anyOf("and, also, so, now, oh, please, just, kindly, by the way, (?:one|a) (?:quick )?question, quick question, one more thing")} ){0,4}`;
/** What a caller asks to be told, and not to be given. */
const FACT =
  anyOf(`address(?:es)?, (?:phone|contact|telephone|confirmation|reference|their|the|its) (?:numbers?|no|info\\w*|details),
  phone, location, prices?, pricing, costs?, fare, total, ratings?, directions, details, information, name, duration`);
const TELL =
  anyOf(`tell me, let me know, inform me, remind me, find out, (?:check|see|ask|confirm|verify) (?:if|whether|what|where|how),
  know, wonder(?:ing)?, curious`);
const GIVE = `${anyOf("give, get, send, provide, share, find, have, need, want, like, check, forward, text, show, fetch")}(?: \\w+){0,5}? ${FACT}`;
const MODAL = `(?:(?:can|could|will|would|may) (?:you|i|we)|do you|(?:i|id|im|i am|i was|i would|i will|ill)(?: also| just)?(?: (?:like|need|want|love) to)?) ${LEAD_IN}`;
const WH = anyOf(
  "what, whats, when, whens, where, wheres, which, who, whos, how, hows, (?:at|from|to|in) (?:what|which|where)",
);
const YES_NO =
  anyOf(`(?:is|are|does|has) \\w+, do (?:they|i|we), will (?:it|they|the|there|this|that|my|i|we), should i,
  do you (?:take|accept), can i (?:bring|park|pay|smoke|do laundry)`);
const QUESTION = new RegExp(
  `^${LEAD_IN}(?:(?:${MODAL})?(?:${TELL}|${GIVE})|(?:${WH}|${YES_NO}) \\w|how (?:much|long|far)$)`,
);

/** Requests, which are plain only where they ask to be told something. */
const REQUEST =
  /\b(?:(?:can|could|would|will) you|(?:can|could|may|shall) (?:i|we)|(?<!do |will |should |what )(?:i|we) (?:also |just |really )?(?:want|need|would)|id|lets)\b/g;
/** Questions that doubt the read-back, shop for something else, or carry a statement or an order. */
const NOT_PLAIN = new RegExp(
  anyOf(`no, not, nope, never\\w*, \\w+nt(?<=(?:do|does|did|is|are|was|ca|wo|could|would|should)nt), sorry, pardon, maybe, sure,
    right, correct, really, repeat, say, said, mean, hang on, before, until, forget, scratch, think, possible, chance,
    anything, something, anyone, someone, somebody, any time, openings?, slots?, availability, options?, alternatives?,
    (?:doctor|dr|nurse) (?!is|be|take|accept|have)\\w+, do you have, have you got, better, best, too, yet, still, already, as long as,
    provided, assuming, depend\\w*, otherwise, (?<!(?:know|me|out|check|see|ask|wonder|wondering|curious|confirm|verify|and|also) )if,
    (?:is|are) (?:\\w+ ){1,2}free, (?:book|put|do|send|ship|deliver|use|set|leave|keep|charge) (?:it|that|me|them|this),
    add, remove, drop, skip, upgrade, update, (?:it|that|this) (?:should|must|needs to|has to) be, my (?:\\w+ )?(?:name|address|number) is,
    (?:is|was) (?:it|that|this) (?:with|for|on|at|the|my|under|to), what (?:was|did|is) (?:that|you)$, what was, did you, who is this, are you`),
);

export function startsQuestion(said: string): boolean {
  return QUESTION.test(said);
}

/** Whether these words only ask for information, so that the yes before them stands. */
export function isPlainQuestion(said: string): boolean {
  const asked = said.replace(
    /\b(?:one (?:more thing|(?:quick )?question|way|stop|night)|which one|(?:i|we) (?:have|need) to wait|the wait|wait time|to wait|phone no|contact no|or not)\b/g,
    "it",
  );
  if (VALUE.test(asked) || CHANGE.test(asked) || NOT_PLAIN.test(asked)) return false;
  return [...asked.matchAll(REQUEST)].every((request) => QUESTION.test(asked.slice(request.index)));
}

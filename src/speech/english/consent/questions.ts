import { anyOf } from "../../words.js";
import { CHANGE, VALUE } from "../vocabulary.js";

const LEAD_IN = `(?:${anyOf(`and, also, so, now, oh, hey, please, just, kindly, then, by the way, btw, lastly, additionally, plus,
  once (?:more|again), again, (?:i have )?(?:one|a) (?:more |last |quick )?(?:question|thing), quick question`)} ){0,4}`;
const QUALIFIER = anyOf(
  `me, us, to, with, about, the, their, its, his, her, an?, exact, full, total, street, average, phone, contact, \\w+s`,
);
/** What a caller asks to be told, and not to be given. */
const FACT =
  anyOf(`address(?:es)?, (?:phone|contact|telephone|confirmation|reference|their|his|her|the|its|a) (?:numbers?|no|info\\w*),
  phone, telephone, contact, location, venue, prices?, pricing, costs?, fare, total, ratings?, directions, details,
  information, duration, (?:the|their) name`);
const TELL = anyOf(`tell (?:me|us|about), let (?:me|us) know, inform me, remind me, find out, look up,
  (?<=(?:to|you|may i|can i|could i) )know, wonder(?:ing)?, curious, whether,
  (?:check|see|ask|confirm|verify|find|tell) (?:if|whether|what|where|when|which|how)`);
const GIVE = `${anyOf("give, get, send, provide, share, find, have, need, want, like, (?<=(?:you|please|also) )check, forward, text, show, fetch, grab, tell, confirm, require")}(?: ${QUALIFIER}| (?:hotel|venue|restaurant|event|property|office|clinic|ticket|ride|flight|bus|cab|room|salon|business|user)){0,5}? ${FACT}`;
const MODAL = `(?:(?:can|could|will|would|may) (?:you|i|we)(?: be able to)?|do you(?: happen to)?|let me|(?:i|id|im|i am|i was|i would|i will|ill)(?: also| just)?(?: (?:like|need|want|love)(?: you)? to)?) ${LEAD_IN}`;
const WH = anyOf(
  "what, whats, whatll, when, whens, where, wheres, which, who, whos, whose, how, hows, (?:at|from|to|in|on) (?:what|which|where)",
);
const YES_NO = anyOf(`(?:is|are|does|has) \\w+, (?:do|did|can) they, do (?:i|we|the),
  (?:will|would) (?:it|they|the|there|this|that|my|i|we), should i, do you (?:take|accept|offer|allow),
  (?:can|may) (?:i|we) (?:bring|park|smoke|do laundry|refund|get a refund)`);
const QUESTION = new RegExp(
  `^${LEAD_IN}(?:(?:${MODAL})?(?:${TELL}|${GIVE})|(?:${WH}|${YES_NO}) \\w|(?:their |total )?${FACT}(?: number)?(?: and (?:\\w+ )?${FACT}(?: number)?)?(?: please)?$)`,
);

/** Requests, which are plain only where they ask to be told something. */
const REQUEST =
  /\b(?:(?:can|could|would|will) you|(?<!(?:how|where|number) )(?:can|could|may|shall) (?:i|we)|(?<!do |will |should |what |would )(?:i|we) (?:also |just |really )?(?:want|need|would)|id|lets)\b/g;
/** Everyday phrases that hold a word which would otherwise count as a value, a change or a doubt. */
const INNOCENT = new RegExp(
  anyOf(`one (?:more |last |quick )?(?:thing|question), one way, (?:which|that|this) one, bring (?:anything|something),
  (?:anything|something) (?:i|we) (?:need to|should) (?:bring|know), \\w+ (?:stars?|years? (?:ago|back)),
  (?:zero|0|one|1) (?:stops?|transfers?), (?<!^should )(?:i|we) (?:have to |need to )?wait, the wait, wait time,
  to wait, (?:phone|contact) no, or not, by (?:any )?chance, cancell?ation (?:fees?|policy),
  how (?:long|much longer|much time) (?:\\w+ ){0,4}(?:until|before), what was the(?= (?:\\w+ )?${FACT}),
  (?:set|send) me back, (?:how|what) about (?:the|their) ${FACT},
  (?:parking|food|wi ?fi|internet|services?|laundry|facilit\\w+|seating|music|alcohol|liquor) (?:is |are |be )?available`),
  "g",
);
const NOT_PLAIN = new RegExp(
  [
    // Refusing, or doubting the read-back.
    anyOf(`no, not, nope, never\\w*, (?:do|does|did|is|are|was|ca|wo|could|would|should)nt, cannot, sorry, pardon,
      maybe, sure, right, correct, really, repeat, say, said, mean, hang on, forget, scratch, think, yet, still,
      what was, did you, (?:is|was) (?:it|that|this) (?:it|with|for|on \\w+|at \\w+|the|my|under|to|ok|okay|all),
      what (?:did|is) (?:that|you)$, whats that$, who is this, are you, (?:what|which) (?:day|date|doctor),
      whats? (?:is )?the (?:day|date)$, spel\\w+, how do i know, (?:time|it|that) again`),
    // Asking about the decision, the way out of it, or the call itself.
    anyOf(`decid\\w+, choice, choose, agree\\w*, commit\\w*, recommend, suggest, necessary,
      (?:has|have) to (?:be|come|answer|confirm|book),
      should (?:i|we) (?:wait|book|confirm|go ahead|press|answer|(?:do|go|take it)$), back out, out of (?:it|this|that),
      undo, decline, refuse, reject, edit, fix, alter, modify, amend, redo, start over, when did (?:i|we), told you,
      come from, why, cares, robot, human, real person, manager, supervisor, operator, calling, speaking, help you,
      what do you (?:want|need), what (?:are|am) (?:we|i) \\w+ing, ^whats? (?:is )?(?:going on|happening)$, happens`),
    `^${LEAD_IN}(?:whats?|which)(?: is)? (?:up|now|it|this|that|time|name)$`,
    // A question word that opens a condition, a statement or an outburst: "when I get paid", "what a mess".
    `^${LEAD_IN}(?:when (?:i|im|we|you|my|our)|when the \\w+ (?!is|start|begin|will)\\w+$|what (?:i|we|you|the (?:hell|heck))|what an?(?: \\w+){1,2}$|which is an?|how (?:i|you|dare|(?!much|long|far|many)\\w+$))\\b`,
    // Making it conditional.
    anyOf(`before, beforehand, then (?:i|ill|we|well), let (?:me|us) know when \\w+ is (?:back|in), until, as long as,
      provided that, assuming, depend\\w*, otherwise, because, though, although, however,
      (?<!(?:know|me|out|check|see|ask|wonder|wondering|curious|confirm|verify|and|also) )if`),
    // Shopping for something else.
    anyOf(`possible, chance, negotia\\w+, discounts?, anything, something, anyone, someone, somebody, any time,
      openings?, slots?, availab\\w+, options?, alternatives?,
      (?:doctor|dr|nurse) (?!is|be|take|accept|have|located)\\w+, do you have(?!(?: \\w+){0,4} ${FACT}), have you got,
      have (?:the )?time, (?:seat|table|spot) open,
      ^will it be (?!\\w+(?:ed|ing|y|ble|ive)|cold|hot|warm|long|safe|far|here|there)\\w+$,
      ^is (?!parking|wifi)\\w+ there$, (?:is|are) \\w+ (?:in|around|working)(?! the| an?\\b), works? then, better,
      lower, best, too \\w+, (?:is|are|whos) (?:\\w+ ){0,2}free, (?:new|old|my|my \\w+) (?:address|number|phone|card)`),
    // Giving an order or a fact.
    anyOf(`(?<!(?:i|we|they|to|it|you) )(?:book|put|ship|deliver|use|make|keep|bill|charge|send|do|leave) (?:it|that|me|them|this|my|him|her|mine)(?<!send me),
      add, remove, skip, upgrade, update, (?:it|that|this) (?:should|must|needs to|has to) be,
      (?:my|the) (?:\\w+ )?(?:name|address|number) is \\w+, and (?:with|for|under|thats|im|its (?!${FACT})\\w+),
      (?:with|for|under) \\w+ please,
      (?:address|location|details|name|number) (?:to|as) (?!the|that|this|their|his|her|me|call|reach|contact|well)\\w+`),
  ].join("|"),
);

/** "Okay" may only mean "I heard you", so the question after it must be of a kind that takes the plan as settled. */
const ACKNOWLEDGES = /^(?:(?:oh|ah|um+|uh|well|so|and|ok|okay|right|alright|all right|i see) ?)+$/;
const PRACTICAL = new RegExp(
  `${FACT}|` +
    anyOf(`how (?:much|long|far|many), where(?:s| is| do| does| will| are| can), whe(?:n|ns) (?:is|does|do|will),
      (?:what|which) (?:\\w+ )+(?:is|does|do|will), (?:do|does|are) they, (?:is|does) (?:it|the), (?:is|are) there,
      bring, park\\w*, pets?, allow\\w*, serve\\w*, arriv\\w+`),
);

export function startsQuestion(said: string): boolean {
  return QUESTION.test(said);
}

/** Whether these words only ask for information, so that the `yes` before them stands. */
export function isPlainQuestion(said: string, yes: string): boolean {
  if (ACKNOWLEDGES.test(yes) && !PRACTICAL.test(said)) return false;
  const asked = said.replace(INNOCENT, "it");
  if (VALUE.test(asked) || CHANGE.test(asked) || NOT_PLAIN.test(asked)) return false;
  return [...said.matchAll(REQUEST)].every((request) => QUESTION.test(said.slice(request.index)));
}

import { type Clause, clausesOf } from "./clauses.js";
import { PREPOSITIONS } from "./nouns.js";
import { pattern } from "./pattern.js";
import { namesOf } from "./tokens.js";
import { isValueWord } from "./values.js";
import { stem } from "../word-forms.js";
import { NO_ACTION } from "./verbs.js";

/** In characters. A longer reply tells something. */
const MAX_PROMISE = 400;

const MOMENT = pattern`(?:just )?(?:a|one|two|a few|a couple of|half a)(?: (?:quick|brief|more|little))?
  \s(?:moment|second|sec|minute|tick|mo|bit)s?`;
const WAIT = pattern`^(?:(?:please|kindly|just) )*(?:(?:(?:give|allow|bear with) me |wait |(?:hold
  |hang) on |hold |(?:it|this|that|i) (?:will|should|may|might) (?:only |just )?(?:take|be) )?(?:for )?${MOMENT}
  |moment|(?:bear|stay) with me|(?:hold|hang) (?:on|tight|the line)|hold|wait|stand by|stay on the line|sit tight
  |leave (?:it|that) with me|(?:i am )?on it|right away|coming (?:right )?up
  |(?:i will )?be right (?:back(?: with \w+)?|with you))(?: please| for me| now)?(?:$
  | (?:while|whilst|as|to) (?!you))`;
const INTENDS = pattern`^(?:(?:just|now|first|then|please|okay|ok|sure|alright) )*
  (?:let (?:me|us)|allow me to|i (?:will|shall)|we will(?= (?:just )?(?:check|look|see (?:what|if)|get (?:that|it)))
  |i am (?:just |now )?(?:going to|about to|gonna)
  |i (?:just |will |will just )?(?:need|have) (?:a \w+ )?to(?= (?:\w+ly )?(?:check|look|pull|see|search|find)))
  (?: (?:just|quickly|now|go|first|also|ahead|try to|then))* (.+)`;
const IS_DOING = /^(?:i am )?(?:just |now |currently |still )?(\w{2,}ing)\b(.*)/;
/** What follows "I will" or "let me" and is no work for a tool. */
const NO_WORK = pattern`^(?:know|be|need|not|never|wait|stay|leave|let you|see you|miss|remember|keep|bear|explain
  |repeat|say|clarify|rephrase|spell|ask(?= (?:you|a|one|for|some|again|about)\b|$)|tell you|help|assist|hang up|end the call|talk|speak
  |start (?:with|by|over)|begin|do (?:my|our) best|have to|take that as|get back|call you|recap|summari[sz]e
  |read (?:that|it) back|give you|require|try (?:another|a different)|put it (?:another|this)|make sure|note
  |stop (?:there|talking)|hold$|go$|(?:get|take) (?:some|a few|your) (?:details|name|information))\b`;
const NO_WORK_NOW = pattern`
  ^(?:\w*th|morn|even|hav|hop|wait|listen|speak|say|ask|help|struggl|assum|guess|wonder|call|miss|los|hear|see
  |show|br|sw)ing$`;
/** The "-ing" word of "Booking is free" and "Looking forward to it" is nothing that is being done. */
const NOT_DOING = pattern`^ (?:forward|good|great|ahead|you$)
  |^(?: (?!wh(?:at|e[rnt]|ich|o|y)|how|if)\S+){0,4} (?:is|are|will|would|can|costs|takes|means|requires|needs|opens|starts|closes)\b`;
/** Then it is not now, or it is up to the caller. */
const LATER = pattern`\b(?:once|when you|whenever|as soon as|after|if you(?! (?:have|are|qualify))|until|unless|later
  |next time|in (?:the )?future|before you|from you|the day before)\b
  |\b(?:send|call|ring|text|email|remind)\b.* tomorrow$`;
const COURTESY = pattern`^(?:(?:sure(?: thing)?|ok(?:ay)?|all? ?right|right|of course|certainly|absolutely|definitely
  |great|perfect|lovely|yes|yeah|yep|well|now|then|please|got it|understood|i (?:see|understand)|good|question|very
  |excellent|wonderful|brilliant|fine|hm+|um+|o+h|ah+|gladly|will do|first|sounds|that is(?: a)?
  |(?:it |this |i )?(?:will|should|shall) not (?:take|be|keep you) (?:long|${MOMENT})|(?:thanks|thank you)(?: (?:so|very) much)?(?: for .*)?
  |(?:i am )?(?:so |very )?sorry(?: (?:about|for|to) .*)?|i apologi[sz]e.*
  |(?:i (?:am|would be|will be) )?(?:happy|glad) to(?: help.*)?
  |i can (?:\w+ly )?(?:help|do|check|look(?: into)?)(?: you)?(?: with)? (?:that|this)(?: up)?(?: for you)?)(?: |$))+$`;

/** Whether a whole reply promises to look or to act now, and neither asks nor tells anything. */
export function onlyPromises(reply: string): boolean {
  if (reply.length > MAX_PROMISE || reply.includes("?")) return false;
  const names = namesOf(reply.replaceAll(",", ""));
  const clauses = clausesOf(
    reply.replace(
      /\bif you(?:['’](?:ll|d)| will| would| can| could)? (?=(?:just )?(?:bear|hold|hang|give me|wait))/gi,
      "",
    ),
  ).filter(
    ({ text, words, ending }) =>
      !COURTESY.test(text) && !words.every((word) => names.has(word)) && !isEcho(words, ending),
  );
  const isPromise = (clause: Clause, at: number): boolean =>
    !LATER.test(clause.text) && (promises(clause.text) || (at > 0 && extendsPromise(clause)));
  return clauses.length > 0 && clauses.every(isPromise);
}

/** "Friday at seven, let me check" says back what was asked. */
function isEcho(words: string[], ending: string): boolean {
  return (
    ending === "," &&
    words.every((word) => isValueWord(word) || PREPOSITIONS.has(word) || /^(?:[ap]m|the|people)$/.test(word))
  );
}

/** "I will check and tell you" is one promise. "I will check, and we open at nine" is not. */
function extendsPromise({ joiner, text }: Clause): boolean {
  if (/^(?:while|whilst|as) (?:i|we)\b/.test(text)) return true;
  return (
    /and$|^(?:so|which)$/.test(joiner) &&
    !/^(?:it|that|the|your|you|we|there) (?:\w+ )?(?:is|are|was|has|have|open)\b/.test(text)
  );
}

function promises(text: string): boolean {
  if (WAIT.test(text)) return true;
  const intent = INTENDS.exec(text)?.[1];
  if (intent) return !NO_WORK.test(intent);
  const [, verb, rest = ""] = IS_DOING.exec(text) ?? [];
  if (!verb || NO_WORK_NOW.test(verb) || NOT_DOING.test(rest)) return false;
  if (text.startsWith("i am ") || /\b(?:now|for you|that|it)\b/.test(rest)) return true;
  return NO_ACTION.has(stem(verb)) || /^ (?:up )?(?:your|the)\b/.test(rest);
}

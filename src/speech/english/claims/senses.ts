import type { Form } from "./forms.js";
import { headOf, MONEY } from "./nouns.js";
import { pattern } from "./pattern.js";
import { stem, stemSet } from "../word-forms.js";
import { ACTION_OF, DESCRIBES, NO_ACTION } from "./verbs.js";

const OBJECT = /(?:\S+ ){0,4}?/;
const PERSON = /(?:you|him|her|them)/;
const OF_MONEY = pattern`(?=.*${MONEY})`;

// These patterns read a verb's stem, such as "tak" for "taken", and then the words after it.

const PARTICLE = /^(?:off|back|aside)$/;
const NO_DEED = pattern`look|peek|check(?! in\b)|search|test|scan|diagnostics?|numbers|maths?|calculations?|digging|research
  |comparison|review|mistake|error|typo|wrong|incorrect|assumption|best|point|moment|while|options|results|calls
  |questions`;
const INFORMATION = /file|record|profile|details|answer|name|number|code|information|message|end|limit|error/;

/** Phrases in which a verb of action tells of none, as in "I ran a search" and "I made a mistake". */
const NO_ACTION_PHRASE = pattern`^(?:
  (?:tak|run|do|mak|giv|complet|finish|perform|put|start) (?:(?!to |for )\S+ ){0,3}?${NO_DEED}\b
  |(?:finish|start|do) (?:to )?(?:check|look|search|review)|do with (?!your|the)
  |(?:typ|enter|put|writ) .*\b(?:wrong|badly|incorrectly)
  |(?:bring|cal|open|ad) ${OBJECT}up\b|pul\b|put together|turn up (?!the|your|it)|fil up$
  |\w+ (?:ahead|my (?!records|notes|system))|(?:leav|slow|speed) (?:out|down|up)\b|pas (?:security|verification)
  |leav .*\b(?:as (?:it|they|is)|alone|unchanged|untouched)\b|start \w+ing (?!your)
  |run (?:into|through|out)|skip (?:a step|ahead)|cut (?:out|you off)
  |(?:open|reach|receiv) (?:your|the|an) (?:account )?${INFORMATION}\b
  |confirm (?:that \S+ (?!for|with)\S|it is|there|we|as|you (?:are|have))
  |confirm (?:your|the) (?:identity|details|availability|date of birth)
  |mak (?:a note|note|sure)|(?:tak|writ|jot) ${OBJECT}down\b(?! to)
  |tak (?:note|your (?:name|details|number)|that to mean)
  |(?:schedul|set|set up|book) to (?:help|arrive|depart|leave|land|ship|start|begin|end|expire|open|close|take|be)\b)`;

const NOTES = pattern`^(?:mak (?:a )?note|not|tak|writ|jot) .*\b(?:on|in|to) (?:your|the) (?:\w+ )?
  (?:account|file|record|booking|reservation|order|chart|system|notes|\w*list)`;

/** Phrases that mean another verb than their own, by that verb. The first to match holds. */
const PHRASES = Object.entries({
  checkin: pattern`check (?:(?:${PERSON}|both|your \w+) )?in\b(?! (?:the|our|your|with)\b)`,
  record: pattern`(?:check|count|not) ${PERSON} (?:as|out|down)\b|(?:list|select|choos) ${OBJECT}as (?:your|the|an?)\b`,
  notify: pattern`provid the .* with|let ${OBJECT}know|pas (?:\S+ )*?(?:on|along|to)\b
    |provid ${OBJECT}to (?!you)|(?:reply|respond) to (?!you|that|this)
    |(?:tel|ask) (?!you|for|about|if|whether|that|what|which|myself|a (?:\w+ )?question|too|earlier|before|because)\w
    |(?:tel|ask|speak (?:to|with)|cal|ring|reach out to|refer you to) (?:the|our|them|him|her|someone|dr|your \w+)\b`,
  secure: pattern`get ${PERSON} (?:an?|the|one of|your|into|onto|\w+ (?:seats|tickets))\b(?! few| couple| list)
    |get (?:the|your|an?) (?:\w+ )?(?:appointment|table|seats?|tickets?|room|slot|spot) for you
    |(?:select|keep) (?:\S+ ){0,2}?(?:seat|room|table|slot|oclock)s? (?:\S+ )?for you
    |get ${OBJECT}(?:onto|into)\b|load ${OBJECT}onto your|lock (?:\S+ ){0,2}?in\b|block (?:out|off)|set ${OBJECT}aside`,
  apply: pattern`(?:use|cover|match|load) (?:${OF_MONEY}(?!.*\b(?:details|policy|options|history)\b)
    |your (?:voucher|points|credit|gift))`,
  do: pattern`get (?:your|the) \w+ in$|tak care|deal with|set up`,
  pause: pattern`(?:put|plac) (?:${OBJECT}on (?:hold|pause)|a (?:hold|freeze|block|stop))`,
  credit: pattern`(?:tak|knock) ${OF_MONEY}${OBJECT}off\b|(?:remov|drop|writ) ${OF_MONEY}
    |(?:put|giv|send|pay) ${OF_MONEY}${OBJECT}back\b`,
  remove: pattern`(?:tak|cros|strik) ${OBJECT}(?:off|out of)\b|(?:cal|turn|switch|shut|opt) ${OBJECT}(?:off|out)\b
    |get rid|fre ${OBJECT}up\b`,
  activate: pattern`(?:turn|switch) (?:${OBJECT}on$|on\b)`,
  enrol: pattern`sign ${OBJECT}up\b`,
  confirm: pattern`(?:put|slot|squeez|fit|get|work) (?:${PERSON}|\w+ name|your \w+) (?:down|in)
    \s(?:for|at|with|on|tomorrow|\w+day)|set for\b`,
  move: pattern`(?:push|bring) ${OBJECT}(?:back|forward|to)\b`,
  pay: pattern`run (?:your|the) card|(?:send|mov) ${OBJECT}(?:hundred|thousand)\b
    |(?:send|mov|tak|collect) ${OF_MONEY}(?!.*\b(?:receipt|link|email|text|copy|statement|invoice|date|bill to)\b)`,
}).map(([verb, phrase]) => ({ verb: stem(verb), phrase: pattern`^${phrase}` }));

/** These describe in "It is fixed at $50", and report in "It has been fixed". */
const MAY_REPORT = stemSet("fix link attach connect disconnect accept include discount insure protect");
const LOOKS = stemSet("check get find verify");

/** The stem of the action that a form tells of, or undefined if it tells of none. */
export function actionVerb(form: Form, isNews: boolean, isToolVerb: (verb: string) => boolean): string | undefined {
  const { tense, rest, isActive, isIdiom } = form;
  const isMarked = /^(?:marked|listed|shown)$/.test(form.verb) && rest[0] === "as" && rest.length > 1;
  const root = stem(isMarked ? rest[1]! : form.verb);
  // To re-enable is to enable.
  const verb =
    !ACTION_OF.has(root) && !NO_ACTION.has(root) && root.startsWith("re") && ACTION_OF.has(root.slice(2))
      ? root.slice(2)
      : root;
  const subject = headOf(form.subject).join(" ");
  if (isIdiom) return verb === "send" && MONEY.test(subject) && !subject.includes("refund") ? "pay" : verb;

  const words = [verb, ...rest].join(" ");
  if (NOTES.test(words)) return "record";
  if (NO_ACTION_PHRASE.test(words) || (!isActive && verb === "cal" && !/\boff\b/.test(words))) return undefined;
  // "The fee was taken off" is read as "took the fee off".
  const active = isActive || !PARTICLE.test(rest[0] ?? "") ? words : [verb, ...form.subject, ...rest].join(" ");
  const sense =
    PHRASES.find(({ phrase }) => phrase.test(active) || phrase.test(words))?.verb ??
    (isActive ? (purposeOfUse(words) ?? verb) : passiveSense(verb, form));
  if (sense === undefined) return undefined;

  // "You are now covered" tells of a new state, whatever its verb.
  if (
    DESCRIBES.has(sense) &&
    !MAY_REPORT.has(sense) &&
    tense === "state" &&
    isNews &&
    !/(?<!from )today/.test(words) &&
    /^your?\b/.test(subject)
  )
    return "be";
  const reports =
    tense === "own" || (MAY_REPORT.has(sense) && (tense === "perfect" || isNews || (tense === "past" && isActive)));
  if (!NO_ACTION.has(sense) && (reports || !DESCRIBES.has(sense))) return sense;
  // A bot that has a tool to "note" or to "decline" makes an action of the word.
  return tense !== "state" && tense !== "bare" && !LOOKS.has(sense) && isToolVerb(sense) ? sense : undefined;
}

/** "I used your voucher to pay" tells of paying. */
function purposeOfUse(words: string): string | undefined {
  const verb = stem(/^use .+? to (\w+)/.exec(words)?.[1] ?? "");
  return ACTION_OF.has(verb) ? verb : undefined;
}

/** In the passive the subject decides: a payment that is taken was paid, and a slot that is taken is only not free. */
function passiveSense(verb: string, form: Form): string | undefined {
  const subject = form.subject.join(" ");
  const isPerfect = form.tense === "perfect";
  if (
    MONEY.test(subject) &&
    (/^(?:tak|send|mov|collect|accept)$/.test(verb) || (verb === "cover" && form.tense !== "state"))
  ) {
    return subject.includes("refund") ? stem("issue") : "pay";
  }
  if (/^(?:tel|ask)$/.test(verb) && isPerfect && !/^(?:you|i|we)$/.test(subject)) return "notify";
  const isNone =
    (verb.startsWith("un") && !ACTION_OF.has(verb) && !isPerfect) ||
    verb === "tak" ||
    (verb === "giv" && !isPerfect) ||
    (verb === "mak" && /^(?:of|from|with|in|fresh|to order|by hand)\b/.test(form.rest.join(" "))) ||
    (/^(?:clos|shut|open)$/.test(verb) &&
      !isPerfect &&
      !/^an? |\b(?:your|account|ticket|case|claim|card|dispute)\b/.test(subject)) ||
    (/^(?:confirm|complet|do|run)$/.test(verb) &&
      /\b(?:identity|details|birth|availability|search|check|test|questions)$/.test(subject));
  return isNone ? undefined : verb;
}

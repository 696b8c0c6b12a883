import type { NumberKind } from "../language.js";
import { anyOf, wordsOf } from "../words.js";

/** These give up, whatever else is said. */
const GIVES_UP = new RegExp(
  anyOf(`(?<!(?:dont|not) )cancel\\w*, never ?mind, forget (?:it|that|about), abort, quit, skip, go back, start over,
    main menu, changed my mind, (?:good)?bye, operator, agent, representative, human, receptionist, manager, supervisor,
    (?:real|live) person, customer (?:service|support), (?:speak|talk) (?:to|with), (?:want|need|get me) (?:a person|some(?:one|body)),
    transfer me, put me through, call (?:you )?back`),
);
const STALLS = new RegExp(
  anyOf(`hang (?:on|tight), hold, wait, bear with, (?:give|gimme) (?:me|us), more time,
    (?:a|one|two|\\d|few|couple(?: of)?) (?:more )?(?:sec|second|moment|mo|minute|min|tick|bit)s?`),
);
/** The caller is getting ready, or at it. */
const FETCHES = new RegExp(
  anyOf(`(?:let me|lemme|ill|i will|(?:need|have|got|going|trying) to|gotta|gonna) (?:just |go |and |quickly )*(?:get|grab|find|fetch|look|check|see|dig|put|pull|run),
    (?:getting|grabbing|finding|fetching|looking|searching|typing|keying|entering|coming), right back, (?:almost|nearly) there,
    not yet, (?:dont|not) (?:hang up|go), where(?:s| is| did i| have i| are) (?:my|it|put|leave|left), (?:its|it is) (?:in|somewhere|upstairs|downstairs)`),
);
const READY = new RegExp(
  anyOf(`(?:found|got) (?:it|my \\w+), here (?:it is|we go|we are|goes), there (?:you|we) go, ready, done`),
);
/** The caller cannot or will not, or wants it another way. */
const DECLINES = new RegExp(
  anyOf(`^no(?: no)*(?: thanks| thank you)?$, nope, stop, (?:dont|do not|didnt|did not|havent|have not) (?:\\w+ )?(?:have|got|want|wanna|know|remember|bring|wish),
    (?:have|got) no, (?:cant|cannot|can not|wont) (?:\\w+ )?(?:find|remember|do|pay|give|use|key|enter), lost, forgot\\w*, left (?:it|my),
    not (?:now|today|paying|comfortable|giving|going to), rather, prefer, instead, later, another (?:way|time|day), cash, leave it`),
);

/** What a caller means by words that come while the bot waits for keys. */
export function classifyKeypadRemark(text: string): "wait" | "ready" | "leave" | "other" {
  const said = wordsOf(text).join(" ");
  if (GIVES_UP.test(said)) return "leave";
  if (FETCHES.test(said)) return "wait";
  // "Hang on, I don't have it" could be either, so the model answers while the wait goes on.
  if (STALLS.test(said)) return DECLINES.test(said) ? "other" : "wait";
  if (DECLINES.test(said)) return "leave";
  return READY.test(said) ? "ready" : "other";
}

const NAMES = new RegExp(
  [
    `(?<code>${anyOf(`pin(?: number| code)?, pass ?code, password, cv[vc]2?, c v [vc], (?:security|verification|secret|access) (?:code|number),
      (?:code|numbers?|digits) on the back, expir\\w+(?: date)?, exp`)})`,
    `(?<other>${anyOf(`(?:library|loyalty|gift|insurance|membership|rewards?|id|health) card(?: number)?,
      last (?:four|4)(?: digits)?(?: of)?(?: \\w+){0,3}, end(?:s|ing), zip, postcode, extension, birth\\w*, born, amount, how (?:much|many), call me,
      (?:pay|charge|send)(?: me| it)?$,
      (?:order|(?:tele)?phone|mobile|cell|account|reference|booking|confirmation|tracking|invoice|policy|ticket|member\\w*|address)(?: (?:number|no|id|code|is)|$)`)})`,
    `(?<card>${anyOf(`card (?:numbers?|is|its|details|payment), long number, number on (?:\\w+ ){1,4}card, by (?:\\w+ )?card,
      (?:key|enter|type) (?:in )?your (?:\\w+ )?card`)})`,
  ].join("|"),
  "g",
);

/** The kind of number that some words name last. */
export function namesNumber(text: string): NumberKind | undefined {
  // The "order" of "order 50417" names a number, and that of "Thanks for your order." does not.
  const said = wordsOf(text).join(" ") + (/[.!?]$/.test(text) ? "." : "");
  const groups = [...said.matchAll(NAMES)].at(-1)?.groups;
  return groups && (groups.code ? "code" : groups.card ? "card" : "other");
}

import { pattern } from "./pattern.js";

const BE = pattern`
  \b(?:is|are|am|was|were|(?:has|have) been)(?: (?:now|all|already|just|still|also|(?!near|part)\w+ly))*`;
const GONE = /\b(?:(?:has|have|had|is) (?:\w+ )?gone|went)/;
const DIARY = /(?:in|on) (?:the|our|my) (?:diary|calendar|books?|schedule|board|roster)/;

/** Ways to state a result with no participle, by the verb that each stands for. "be" is any new state. */
export const IDIOMS = Object.entries({
  do: pattern`
    ${BE} (?:complete|successful|a success|good to go|in place|in effect|official|squared away|under ?way|in hand|yours)\b
    |(?<!^(?:s?he|dr \w+|the doctor) )${BE} (?:(?:in|through)(?: now)?|up to date now)$|\bis now up to date
    |${GONE} (?:in\b|on$)|${GONE} through(?! (?:the|your|our|a|all)\b)|\bsucceeded$
    |(?<=^(?:that|it) )(?:worked|did (?:it|the trick))$
    |(?<=^(?:\w+ ){0,2})(?<!\b(?:to|please|is|are|of|for|a) )(?:complete|successful)$
    |^(?:success|all yours|done deal|all squared away)$`,
  book: pattern`
    ${BE} (?:down for|${DIARY})\b|(?<=^your name )${BE} down|(?<=^your \w+ )${BE} on(?= for)
    |(?:(?<=^you )${BE}|^that is you) (?:in|on|good(?= for \w+day))(?= (?:for|at|with) (?!a\b|luck))
    |(?<=\b(?:i|we) )(?:now )?(?:have|got)(?: now)?(?: got)? (?:you|him|her|them)
      \s(?:down(?! as)|in|on(?! the (?:line|phone)))\b
    |(?<=\b(?:i|we) )(?:now )?(?:have|got)(?: got)?(?= (?:you|it|that|him|her|them|your(?: \w+){1,3}) ${DIARY})
    |(?<=\b(?:i|we) )(?:am|are) holding(?= (?:the|that|your|a|it)\b)
    |(?<=\b(?:pleasure|am pleased|am delighted) to )confirm(?= your(?!.* (?:is|are|has|was)\b))
    |(?<=^you )(?:have (?:already )?)?got(?= (?:\w+ ){1,3}(?:table|slot|place|spot|room|seats?|appointment)\b)`,
  add: pattern`
    ${BE} (?:in|on) (?=(?:the|our|my) (?:\w+ ){0,2}(?:system|(?:wait)?list|queue))
    |\b(?:is|are) (?:now|officially) (?=an? (?:\w+ )?member)`,
  send: pattern`
    ${BE} (?:on (?:its|their|the) way|en route|(?:heading|headed|coming) (?:your way|to your?)|in the (?:mail|post))\b
    |(?<=\b(?:i|we) )have(?: got)?(?= an? (?:\w+ ){1,2}(?:coming|heading|headed|going out|on (?:its|the) way)\b(?! up))
    |(?<!\b(?:i|we|you) )${BE} with (?=(?:the|our) (?:\w+ )?(?:team|department|kitchen)\b)
    |(?<=^(?:the|our) (?:\w+ ){1,2})(?:has|have|is)(?: got)?(?= (?:your|the) (?:order|request)(?: now|$))
    |${BE} in your inbox|${GONE} (?:out|(?:off |over |across )?to)\b`,
  order: pattern`${BE} on order|(?<=\b(?:i|we) )have (?:got )?(?=.* on order$)`,
  pause: pattern`${BE} on (?:hold|pause)`,
  pay: pattern`
    \b(?:(?:has|have) come|came) (?:off|out of)|\b(?:has|have) left(?= your account)
    |(?<=\b(?:money|funds|refund) )${BE} (?:back (?=in|on)|(?=in your))
    |(?<=^we )have(?: got)?(?= your payment$)|^(?:thanks|thank you) for (?=(?:your|the) payment$)`,
  credit: pattern`(?<=\b(?:fee|charge|fine|penalty)s? )${BE} gone\b`,
  cancel: pattern`
    ${BE} (?:no longer (?:booked|active|scheduled|subscribed|enrolled|on|in)\b|off (?:the|your|our) (?:\w+ )?\w+$|gone(?= from))
    |(?<=^(?:you|your .+) )(?:no longer have|is off$)|(?<=^you )are off(?= (?!to|by)\w)`,
  be: pattern`
    \b(?:is|are) (?:now|officially)\b(?! not| no)
    |\bnow (?:has|have|shows?|stands?|reads?|includes?|reflects?|lists?|covers?|goes|ends|starts|runs)\b
    |(?<=^your (?:new|updated) (?:\w+ )?(?:address|email|number|password|pin|plan|appointment|time|date|seat|limit) )is\b
    |(?<=\bnew \w+ )${BE}(?= (?:on file|(?:on|in) your))|${BE}(?= on your (?:booking|reservation|order|policy)$)
    |(?<=^(?:your .+|the .+|it) )will now\b(?! be \w+ed\b)|(?<=^you )will now(?= (?:get|receive|pay)\b)
    |(?<=^(?:you|it|that) )(?:are|is|have)(?= (?:on|in|with|a) .*(?<!right|for) now$)|(?<=^(?!(?:it|there|we|i|they|s?he|what|who)\b).+ )(?:is|are)(?= (?!not)\S+(?: \S+){0,3} (?<!right )now$)
    |(?<=^there )(?:is|are)(?= (?!no).*\b(?:your|for you)\b.*(?<!right|for) now\b)
    |\b(?:is|are)(?= (?:active|live|on|off|(?:on|in|off) (?:there|it|your \w+)) (?:now|again)$)`,
});

/** A bare state, which tells of a result only where one of the bot's tools would bring it about. */
export const MAY_RESULT = pattern`${BE}(?<!still|currently)(?= (?:on|off|open|gone|effective)(?:$| immediately| (?:on|for) (?:your?|that)\b)
  | (?:live|active|on record)\b| on your (?:account|\w* ?list)$)`;

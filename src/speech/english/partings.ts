import { anyOf, wordsOf } from "../words.js";

const MAX_WORDS = 30;
const TIME = "(?:rest of (?:your|the) )?(?:day|one|morning|afternoon|evening|night|week|weekend|holidays?|shift|time)";
const WHEN = `(?:then|soon|later|around|again|there|next \\w+|tomorrow|tonight|(?:on )?(?:mon|tues|wednes|thurs|fri|satur|sun)day)`;

const GOODBYE = new RegExp(
  anyOf(`(?:good ?|buh )?bye+(?:bye)?, good ?night, night, good day, cheerio, ciao, adios, ta ta, farewell, so long,
    laters?, (?:ill |well )?(?:see|catch) (?:you|ya)(?: ${WHEN})*, (?:ill |well )?(?:talk|speak)(?: (?:to|with) you)? ${WHEN},
    until (?:then|next time), take (?:good )?care(?: of yourself)?, take it easy, (?:stay|be|keep) (?:safe|well), all the best, god bless,
    (?:i )?(?:hope )?(?:you )?(?:have (?:yourself )?an?|enjoy (?:your|the))(?: \\w+){0,2} ${TIME}, (?:happy|merry) (?:holidays|new year|christmas),
    (?:(?:and )?you|same to you) (?:too|as well|also), (?:the )?same to you, and (?:to )?you, you do the same, likewise,
    (?:(?:that|this)(?:s| is|ll be| will be| was| would be)) (?:all|it|everything)(?: i need(?:ed)?)?, nothing (?:else|more),
    (?:im|i am|were|we are) (?:all )?(?:set|done|good)`),
  "g",
);
const HELP =
  `(?:(?:all )?(?:of )?(?:your|the) (?:help|time|assistance|patience|info|information)|everything|that|this|it|
  helping(?: me)?(?: out)?|calling|checking|trying)`.replace(/\n\s*/, "");
const COURTESY = new RegExp(
  anyOf(`(?:many )?(?:thanks?(?: you| u)?|thankyou|cheers|ta)(?: (?:so|very|much|a lot|a bunch|a million|a ton|again|kindly|anyway))*(?: for ${HELP})?,
    (?:i |we )?(?:really |do )?appreciate (?:you|${HELP}), (?:much )?(?:appreciated|obliged), no (?:problem|worries|rush), (?:youre|you are) welcome,
    (?:it was |its been )?(?:my |a )?pleasure, (?:youve|you have) been (?:\\w+ ){0,2}(?:help|helpful|great|kind|wonderful),
    (?:it was )?(?:nice|good|great|lovely) (?:talking|speaking|chatting|to talk|to speak)(?: (?:to|with) you)?,
    (?:(?:thats|that is|that was|that would be|thatd be|sounds) )?(?:(?:very|really|so) )?(?:good|great|fine|perfect|lovely|wonderful|excellent|awesome|brilliant|fantastic|helpful|kind|cool|nice),
    ok, okay, o k, okey dokey, all ?right, alrighty?, got it, will do, understood, (?:ill|i will|i can) (?:wait|hold)(?: on)?, take your time`),
  "g",
);
/** These add nothing beside a parting, but alone they may answer or begin something. */
const PADDING = new RegExp(
  anyOf(`yes, yeah, yep, yup, sure(?: thing)?, right, please, oh, ah, u+[hm]+, m+ ?h+m+, well, so, and, then, too, again,
    (?:for )?(?:now|today), i think, sir, maam, madam, mate, man, dear, (?:my )?friend`),
  "g",
);

/** Only a goodbye or a courtesy, and nothing else. "No thanks" may refuse a transfer, so a no needs a goodbye with it. */
export function isParting(text: string): boolean {
  const words = wordsOf(text);
  if (words.length > MAX_WORDS) return false;
  const said = words.join(" ");
  const withoutGoodbye = said.replace(GOODBYE, "|");
  const rest = withoutGoodbye.replace(COURTESY, "|");
  const left = withoutGoodbye === said ? rest : rest.replace(/\b(?:no|nope)\b/g, "");
  return rest !== said && /^[| ]*$/.test(left.replace(PADDING, ""));
}

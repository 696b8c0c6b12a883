import { anyOf, wordSet } from "../../words.js";
import { HESITATION } from "../vocabulary.js";

const YES = anyOf(`yes+, yeah+, yea, yeh, yah, ya, yep+, yup+, aye, uh huh, mm hmm, mhm+, mmhmm, affirmative, ok, okay,
  okey dokey, alright, alrighty, all right, sure, of course, certainly, absolutely, definitely, exactly, precisely,
  indeed, agreed, approved, you bet(?:cha)?, by all means, positive, roger, deal, bingo`);
const GOOD = anyOf(`correct, right, accurate, true, good, great, fine, perfect(?:ly)?, excellent, wonderful, fantastic,
  awesome, amazing, lovely, brilliant, terrific, splendid, superb?, cool, nice, ideal, acceptable, flawless, fabulous,
  outstanding, marvell?ous, sweet, confirmed, spot on, in order, suitable, satisfactory`);
const ACTION = anyOf(`book, reserve, schedule, confirm, buy, purchase, order, send, submit, play, start, proceed,
  continue, place, process, complete, finali[sz]e, rent, save, update, pay`);
const ENDORSEMENT = anyOf(`works?, suits?, will do, (?:thatll|thatd|that would|that should) do, go (?:ahead|on|for it),
  (?:do|take) (?:it|that|this|so), please do, lets (?:go|do), carry on, make it (?:so|happen), i (?:do )?(?:agree|accept|approve|affirm),
  (?:got|nailed|have) it, (?:thats|that is|this is) (?:it|the one|a fact), like a plan, checks out,
  what i (?:\\w+ )?(?:want|wanted|need|needed|said|asked|like|would like), (?:id|i would|i) (?:really )?(?:like|love) (?:it|that|this),
  make (?:the|my|that) (?:reservation|booking|appointment|payment|purchase)`);

/** Every word of an agreement is one of these, or part of a phrase above. None can name a value or a change. */
const SMALL_WORDS = wordSet(`i im id ill ive we me us my you youre youve your it its itll that thats thatll thatd this
  those these them they everything everythings all the a is are am be been was will would should can may do does has
  have got sounds sound seems looks fits to for with by on of in out up as and so now then just very really quite
  pretty most totally completely entirely well oh ah wow please pls thanks thank thx cheers much lot ton bunch million
  kindly sir maam madam man too ahead further go lets let need want like love wanted get set ready happy glad about
  said appreciate appreciated help helpful finally again think believe here there same done make sense makes confirming
  details detail information info plan idea thing reservation reservations booking appointment slot ticket tickets
  table room car ride cab seat seats flight movie song payment transfer request option choice hear watch listen
  permission playing correctly booked`);
const IDIOM = /\b(?:no (?:problem|worries)|(?:sure|yes|yeah|ok|okay) why not|(?:cant|cannot) wait)\b/g;
const PHRASE = new RegExp(`${ENDORSEMENT}|${YES}|${GOOD}|${ACTION}`, "g");

/** Orders of those harmless words that ask, hedge, put off, decline politely or break off. */
const NOT_AGREEMENT = new RegExp(
  [
    anyOf(`(?:are|do|did|can|will|would) you, you sure, (?:make|be) sure, let me, i (?:need|want|have|got) to,
      ill (?:think|get|be|do|book|confirm|schedule), i will (?:think|get|be|do|book|confirm|schedule), think about,
      (?:i|we) (?:may|can|should), may be, (?:im|i am|were|we are) (?:all )?(?:good|fine|ok|okay|alright|all right|set|done),
      (?:have|for|at|to) work, i work, (?:thats|that is) all$, (?:start|book|do|send|play) (?:\\w+ )?again, all the same,
      (?:that|it|this) was, would have, as well, too (?:much|good), right (?:there|here)$, have a \\w+$`),
    `^(?:(?:well|oh|so|and) )*(?:is|are|was|does|will|would|should|can|may|am|do (?:i|we|they))\\b`,
    `(?:${YES}|${GOOD}) (?:is (?:that|it|this)|(?:does|will|would|should|can) (?:that|it|this|i|we))\\b`,
    `\\b(?:the|a|my|your|to|for|with|of|and|so|as|by|about|i|im|id|ill|we|its|just|very|need to|i (?:think|believe))$`,
    `(?<!what |that |all |as |like )\\bi (?:just |really )?(?:need|want|wanted|said|have)(?! (?:it|that|this|those|them)\\b)`,
  ].join("|"),
);

/** Whether these words agree, and do nothing else. */
export function isAgreement(words: string[]): boolean {
  const said = words.join(" ").replace(IDIOM, (idiom) => (idiom.endsWith("why not") ? "yes" : "thanks"));
  const rest = said.replace(PHRASE, "");
  if (rest === said || NOT_AGREEMENT.test(said)) return false;
  return rest.split(" ").every((word) => word === "" || SMALL_WORDS.has(word) || HESITATION.test(word));
}

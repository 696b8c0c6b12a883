import { wordSet } from "../../words.js";

/** The closed classes of words. None of their words can be the value of an argument. */
const CLASSES = {
  YES: `yes yeah yea yeh ye yah ya yep yeps yup yeap yessir yesm aye uhhuh mmhmm mhm affirmative agreed approved
    accepted granted confirmed gladly bingo haan ji si siree y correctamundo correctemundo`,
  /** Alone they affirm, and elsewhere they only add weight. */
  SURELY: "absolutely definitely certainly exactly precisely indeed surely undoubtedly totally ofcourse positively",
  /** These may mean only "I heard you". */
  OKAY: "k ok okay okey okie dokey dokie alright alrighty righto righty",
  RIGHT: "right",
  CORRECT: "correct",
  SURE: "sure certain positive",
  GOOD: `good great fine perfect excellent wonderful fantastic awesome amazing lovely brilliant terrific splendid superb
    cool kewl pleasure nice ideal acceptable agreeable flawless impeccable fabulous marvelous marvellous beautiful beauty delightful
    sweet grand smashing spoton allset accurate true valid reasonable fair suitable satisfactory convenient ready happy glad
    pleased delighted satisfied correctly perfectly deal winner truth fact allowed neat`,
  SUITS: "works work suits suit fits fit matches covers nailed checksout",
  AGREE: "agree accept approve affirm consent concur assent authorize authorise",
  CONFIRM: "confirm confirming verify",
  PROCEED: "proceed proceeding continue goahead",
  LEAVE: "permission approval blessing confirmation authorization authorisation",
  /** Verbs that take their sense from their object: "make the booking". */
  LIGHT: `make making made get getting doing done go going take process processing processed complete completed finalize
    finalise finish submit submitted place put set start started begin initiate issue execute arrange sort sorted
    use using apply applied try handle submission save happen
    run roll stick pop fire carry give moving needful`,
  WANT: "want wanted like love need needed wish prefer desire",
  SEEMS: "sounds sound sounded seems seem looks look appears",
  /** They point back at the read-back: "as described". */
  SAID: `hit vote said say described mentioned stated outlined listed discussed specified proposed planned requested asked
    suggested noted explained summarized summarised quoted shown read above understood understand acknowledge
    heard got gotten found checked expected verified reviewed instructed intended aware indicated detailed presented laid`,
  /** They stand for whatever was read back. */
  THING: `one thing things detail details information info request plan plans option choice arrangement arrangements
    transaction operation action summary statement answer response decision idea way terms data instructions item items goods
    amount total method methods number id stuff combination solution approach proposal requirements job reason account
    slot matter steps specifics`,
  THANKS: `thanks thank thankyou thx ta cheers please pls plz kindly appreciate appreciated grateful obliged help helping helpful
    assistance assisting patience kind trouble sorry afraid sir maam madam mate man dude buddy pal friend dear guys folks
    excited thrilled forwardto genius star lifesaver baby toots honey hon darling boss patient breakdown explanation clarification`,
  BYE: "bye goodbye",
  /** They add nothing wherever they stand. */
  FILLER: `damn shit oh ah well wow whew phew yay hey hi o very really quite most completely entirely fully truly simply finally
    honestly obviously clearly alot ever super still then now further immediately asap promptly quickly accordingly
    anyway anyhow regardless hereby officially actual whole entire full exact definite resounding absolute necessary current`,
  DET: "the a an my our your every each any",
  PRO: "i we you it that this they them those these me us everything all both there here same",
  BE: "is are am was were be been being",
  AUX: "do does did have has had will would shall should ought can could may",
  PREP: "to into for with of on in at from by as per",
  PARTICLE: "up down out through ahead forward over",
  LINK: "and so lets just pretty what how much enough about",
  NOT: "not no never nothing none neither nor without non",
  REFUSAL: `nope nah nay naw negative nevermind wrong incorrect inaccurate untrue false erroneous mistaken nada abort quit forget scratch uhuh
    nuhuh decline refuse`,
  CONDITION: `if unless providing assuming suppose supposing aslongas when whenever once until till after
    before only depends depending otherwise whether ensure free subject provided given`,
  CONTRAST: `but except instead rather actually however though although other another different else meant or also too
    again plus earlier later sooner cheaper`,
  DOUBT: `maybe perhaps possibly probably might guess think thinking believe reckon hope hopefully unsure dunno almost
    nearly mostly wait hold hang let yet moment minute sec myself joking kidding oops whoops already`,
  WH: "when where which who whom whose why",
} as const;

export type WordClass = keyof typeof CLASSES | "UM";

const CLASS_OF = new Map<string, WordClass>();
for (const [name, words] of Object.entries(CLASSES)) {
  for (const word of wordSet(words)) if (!CLASS_OF.has(word)) CLASS_OF.set(word, name as WordClass);
}

/** The closed class of a word, if it has one. */
export function classOf(word: string): WordClass | undefined {
  return CLASS_OF.get(word);
}

/** Single items of the vocabulary that are written as several words, and the word of a class that each counts as. */
export const COMPOUNDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    yes: "uh huh, copy that, roger that, hell yes, hell yeah, heck yes, heck yeah, mm hmm, mm hm, you bet, you betcha, by all means, sure thing, for sure, right on",
    absolutely: "of course, no doubt, without a doubt, without doubt, very much so",
    okay: "o k",
    gladly: "can hardly wait, can barely wait",
    alright: "all right",
    spoton:
      "spot on, hunky dory, down with, figured out, too easy, on the head, just the ticket, happy days, does the trick, do the trick, bang on, dead on, on point, in order, on board, sweet as, makes sense",
    goahead: `go ahead, go right ahead, go on, go for it, carry on, fire away, go through, move forward, go forward,
      move ahead, moving forward, going ahead, press on, go for your life, crack on, green light, make it happen, make it so, count me in, give it a go, give it a try, give that a try, give it a whirl, give that a whirl`,
    checksout: "checks out",
    allset: "all set",
    please: "feel free to, at your earliest convenience, at your convenience",
    said: "had in mind, have in mind",
    cancel: "call it off, get rid of",
    pause: "put it on hold",
    return: "send it back, send them back",
    handle: "take care of",
    finalize: "lock in, locked in",
    confirmed: "lock it in, lock that in, lock them in, lock this in, lock me in, lock us in",
    done: "taken care of",
    covers: "takes care of",
    book: "put me down, sign me up",
    thanks:
      "thank you, see you, do not mind, to a tee, to a t, take your time, thank u, many thanks, in advance, can not wait, why not",
    forwardto: "look forward to, looking forward to",
    now: "right now, right away, straight away, as soon as possible, at once",
    accordingly: "in that case",
    uhuh: "uh uh, nuh uh",
    nevermind: "never mind",
    aslongas: "as long as, so long as, provided that, on condition, in case, make sure, be sure to",
    also: "as well",
  }).flatMap(([word, spellings]) => spellings.split(/,\s+/).map((spelling) => [spelling, word] as const)),
);

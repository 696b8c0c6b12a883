import { wordSet } from "../../words.js";

/** The closed classes of words. None of their words can be the value of an argument. */
const CLASSES = {
  YES: `yes yeah yea yeh ye yah ya yep yeps yup yeap yessir yesm aye uhhuh mmhmm mhm affirmative agreed approved
    accepted authorized authorised granted confirmed gladly bingo haan ji sí oui si siree y correctamundo correctemundo`,
  /** Alone they affirm, and elsewhere they only add weight. */
  SURELY:
    "absolutely definitely certainly exactly precisely indeed surely undoubtedly unquestionably wholeheartedly defo deffo totally ofcourse positively",
  /** These may mean only "I heard you". */
  OKAY: "k ok okay okey okie dokey dokie alright alrighty righto righty okeydoke doke kay mkay aight",
  RIGHT: "right",
  CORRECT: "correct",
  SURE: "sure certain positive",
  GOOD: `good great fine perfect excellent wonderful fantastic awesome amazing lovely brilliant terrific splendid superb
    cool kewl pleasure nice ideal acceptable agreeable flawless impeccable fabulous marvelous marvellous beautiful beauty delightful
    sweet grand smashing spoton allset accurate true valid reasonable fair suitable satisfactory convenient ready happy glad
    pleased delighted satisfied correctly perfectly deal winner truth fact allowed neat
    worthwhile champion wicked tidy lush legit bargain affordable exciting useful handy straightforward cracking ace brill magic stellar outstanding phenomenal tremendous gorgeous glorious dandy peachy swell
    dope rad lekker bonzer sensible appropriate comfortable confident keen eager willing
    doable manageable workable nicely beautifully wonderfully splendidly rightly brilliantly accurately properly`,
  SUITS: "works work suits suit fits fit match matches aligns reflects tracks covers nailed checksout",
  AGREE: "agree accept approve affirm consent concur assent authorize authorise",
  CONFIRM: "confirm confirming verify",
  PROCEED: "proceed proceeding continue goahead",
  LEAVE: "permission approval blessing confirmation authorization authorisation agreement",
  /** Verbs that take their sense from their object: "make the booking". */
  LIGHT: `make making made get getting doing done go going take takes process processing processed complete completed finalize
    finalise finish submit submitted place put set start started begin initiate issue execute arrange record sort sorted
    use using apply applied try handle submission save happen
    run roll stick pop bung chuck whack push wrap fire carry give needful grab enter lodge`,
  WANT: "want wanted like love need needed wish prefer desire",
  SEEMS: "sounds sound sounded seems seem looks look appears",
  /** They point back at the read-back: "as described". */
  SAID: `hit vote said say says described mentioned stated outlined listed discussed specified proposed planned requested asked
    suggested noted explained summarized summarised quoted shown read above understood understand acknowledge
    heard got gotten found checked doublechecked expected verified reviewed instructed intended aware indicated detailed presented laid letting
    receive captured recorded written wrote chose chosen selected decided gave realize realise recognize`,
  /** They stand for whatever was read back. */
  THING: `one thing things detail details information info request plan plans option options choice choices names wishes needs arrangement arrangements
    transaction operation action summary statement answer response decision idea way terms data instructions item items goods
    amount total method methods number id stuff combination solution approach proposal requirements job reason account
    slot matter steps specifics name figures numbers particulars recap rundown setup conditions
    selection preference intention system`,
  THANKS: `thanks thank thankyou thx ta cheers please pls plz kindly appreciate appreciated grateful obliged help helping helpful
    assistance assisting patience kind trouble sorry afraid apologize apologise apologies thankful
    gracias merci danke excited thrilled relieved forwardto patient breakdown explanation clarification support effort efforts`,
  /** What a caller may call the bot. */
  ADDRESS: `sir maam madam miss mister mate man dude buddy bud pal friend dear dearie guys folks genius star lifesaver baby babe toots honey
    hon hun darling darlin boss sweetheart sweetie bro bruh fam chief lad lass amigo yaar bhai legend
    champ`,
  BYE: "bye goodbye",
  /** They add nothing wherever they stand. */
  FILLER: `damn shit oh ah aw aww ooh och ach god gosh goodness yo lol haha unfortunately sadly regrettably
    happily gratefully formally explicitly thoroughly truthfully basically literally seriously naturally final well wow whew phew yay hey hi o very really real dead bloody jolly proper altogether such quite most completely entirely fully truly simply finally
    honestly obviously clearly alot ever super still then now further immediately asap promptly quickly accordingly
    anyway anyhow regardless hereby officially actual whole entire full exact definite resounding absolute necessary`,
  DET: "the a an my our your each any",
  PRO: "i we you it that this they he she them those these me us everything all both there here same",
  BE: "is are am was were be been being",
  AUX: "do does did have has had will would shall should ought can could may",
  PREP: "to into for with of on in at from by as per under between within via",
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
    yes: "uh huh, right you are, too right, ten four, ten 4, you know it, you are on, copy that, roger that, hell yes, hell yeah, heck yes, heck yeah, mm hmm, mm hm, you bet, you betcha, by all means, sure thing, for sure, right on",
    absolutely:
      "of course, no doubt, without a doubt, without doubt, without question, without hesitation, no question, do not see why not, very much so",
    okay: "o k",
    gladly: "can hardly wait, can barely wait",
    alright: "all right",
    spoton:
      "spot on, hunky dory, down with, figured out, too easy, on the head, just the ticket, happy days, does the trick, do the trick, bang on, dead on, on point, in order, on board, sweet as, just the job, to the letter, can not argue with that, not bad, not too bad, easy enough, worth it, meets my needs, suits my needs, music to my ears, can not complain, on the money, on the nose, adds up, lines up, squared away, fits the bill, makes sense",
    goahead: `go ahead, go right ahead, go on, go for it, carry on, fire away, go through, move forward, go forward,
      move ahead, moving forward, going ahead, press on, go for your life, crack on, green light, thumbs up, knock yourself out, be my guest, pull the trigger, make it official, let it rip, let her rip, get cracking,
      get the ball rolling, get moving, get it moving, follow through, see it through, ring it up, kick it off, count us in, seal the deal, hit the button, press ahead, push ahead, going forward, go for that, have at it, make it happen, make it so, count me in, give it a go, give it a try, give that a try, give it a whirl, give that a whirl`,
    checksout: "checks out",
    allset: "all set",
    please:
      "on my behalf, on our behalf, ready when you are, feel free to, at your earliest convenience, at your convenience",
    said: "read back, read out, had in mind, have in mind",
    pickup: "pick up, picked up, pick it up, pick them up, picking up, picking it up, picking them up",
    from: "out of",
    dropoff: "drop off, dropped off, drop it off, dropping off",
    only: "up to, at most, at the most",
    decided: "made up my mind, thought it over, thought it through",
    doublechecked: "double checked",
    cancel: "call it off, end it, pull the plug",
    remove: "get rid of",
    pause: "put it on hold",
    return: "send it back, send them back, send back",
    add: "top up, top it up",
    handle: "take care of, taking care of, see to, deal with",
    finalize: "lock in, locked in, locking in",
    confirmed: "lock it in, lock that in, lock them in, lock this in, lock me in, lock us in",
    done: "taken care of",
    covers: "takes care of",
    book: "put me down, put us down, sign me up, sign us up, sign you up",
    onetime: "one off, one time",
    thanks:
      "thank you, see you, do not mind, would not mind, be so kind, be so good, god bless, bless you, take care, young man, young lady, my love, my lovely, to a tee, to a t, take your time, thank u, many thanks, in advance, can not wait, why not, what the heck, what the hell",
    happen: "take effect, takes effect",
    forwardto: "look forward to, looking forward to",
    now: "right now, right away, straight away, as soon as possible, at once, at this time, without delay",
    accordingly: "in that case",
    uhuh: "uh uh, nuh uh",
    nevermind: "never mind",
    aslongas: "as long as, so long as, provided that, on condition, in case, make sure, be sure to",
    also: "as well",
  }).flatMap(([word, spellings]) => spellings.split(/,\s+/).map((spelling) => [spelling, word] as const)),
);

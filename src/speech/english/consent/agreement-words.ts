import { anyOf, wordSet } from "../../words.js";

export const YES =
  anyOf(`yes+, yess?ir(?:ee)?, yes sirr?ee, undoubtedly, definitively, yeah+, yeap, yea, ye, yeh, yah, ya, yep+s?, yup+,
  aye, uh huh, mm hmm, mhm+, mmhmm, affirmative, ok, okay, okey(?: dokey)?, okie(?: dokie)?, alright, alrighty,
  all right, right[yo]+, sure, surely, of course, certainly, absolutely, definitely, exactly, precisely, indeed, agreed,
  approved, accepted, granted, you bet(?:cha)?, by all means, positive, roger, deal, bingo, gladly`);

export const GOOD =
  anyOf(`correct(?:ly)?, right, accurate, true, valid, good, great, fine, perfect(?:ly|o|ion)?, excellent,
  wonderful(?:ly)?, fantastic, awesome, amazing, lovely, brilliant, terrific, splendid, superb?, cool, nice(?:ly)?,
  ideal, acceptable, agreeable, flawless, impeccable, fabulous, outstanding, marvell?ous, magnificent, phenomenal,
  stellar, beautiful(?:ly)?, delightful, dandy, peachy, swell, neat, sweet, grand, confirmed, spot on, dead on, bang on,
  reasonable, fair enough, exceptional, incredible, tremendous, optimal, appropriate, adequate, precise, factual,
  in order, suitable, satisfactory, convenient, a winner, a go, to my liking, on point, on the (?:money|nose|mark)`);

export const VERB = anyOf(`book, reserve, schedule, confirm, buy, purchase, order, send, submit, play, start, begin,
  proceed, continue, place, process, complete, finish, finali[sz]e, rent, save, update, pay, create, arrange, stream,
  cast, execute, initiate, secure, get, make, verify`);

export const ENDORSEMENT = anyOf(`works?, suits?, fits, will do, (?:thatll|thatd|that would|that should|that) do(?:es)?,
  go (?:right )?(?:ahead|on|for it|for that|with (?:it|that|this)), (?:do|take) (?:it|that|this|so|them|those),
  fire (?:it up|away), hit (?:it|play), good to go, please do, lets (?:go|do|roll), carry on, move (?:forward|ahead),
  make it (?:so|happen), (?:set|lock|put) (?:it|that) (?:up|in|through), understood (?:me |it )?(?:correctly|perfectly),
  (?:covers|sums) (?:it|everything), on board, copy that,
  (?:have|has|give|with) (?:you )?my (?:approval|consent|confirmation|blessing),
  (?:is|thats) my (?:preference|choice|wish), (?:does|do) the (?:trick|job), fits? the bill, sign me up, count me in,
  (?:i|we) (?:do )?(?:agree|accept|approve|affirm|consent|concur|assent|authori[sz]e), ^i (?:\\w+ly |sure )?do$,
  try (?:it|that), (?:ill|i will) go with, (?:the )?(?:exact )?(?:thing|one) i (?:want|need)(?:ed)?,
  (?:got|nailed|have) it,
  (?:thats|that is|this is|that would be|thatd be|thatll be) (?:(?:about )?it|(?:just )?the (?:one|ticket|plan|thing)|a fact),
  like a (?:plan|deal), hit (?:the nail |it )?on the head, youre on, checks out, takes care of it,
  (?:what|as|how) (?:i|we|id) (?:\\w+ )?(?:want|wanted|need|needed|said|asked|like|requested|instructed),
  (?:id|i would|i) (?:really )?(?:like|love) (?:it|that|this),
  (?:im|i am|we are) (?:happy|down|fine|good|ok|okay|satisfied) with (?:that|it|this|those|these),
  (?:have|give you) (?:my )?permission, permission (?:\\w+ ){0,2}(?:allowed|given),
  (?:add|put) (?:it|that|this)(?: now)? (?:to|on|in) (?:my|the) calendar, give (?:it|that) a (?:go|try|shot|whirl)`);

/** What may come before the word that agrees. */
export const OPENER =
  anyOf(`oh, ah, um+, uh, erm?, hm+, mm+, well, wow, whew, phew, yay, hey, and, so, now, then, again, finally, please,
  thanks, thank you, (?:thanks|thank you) (?:a lot|so much|very much), i see, i (?:think|believe),
  what you (?:just )?(?:said|have), that, thats, thatll, thatd, this, it, its, itd, itll, those, these, they,
  everything, everythings, every, all, of, you, youre, youve, data, i, im, id, ill, we, the, your, details?,
  information, info, statement, answer, response, to, my, heard, understood, did, acknowledge, plan, reservation,
  booking, appointment, option, is, are, am, was, be, will, would, should, shall, can, may, have, has, got, does,
  going to, (?:like|want|love|wish|ready|happy) to, lets, sounds?, seems?(?: to)?, looks?, appears?(?: to)?,
  (?<=(?:sounds?|seems?|looks?|just) )(?:about|like|as), an?, definite, just, very, really, quite, pretty, most,
  totally, completely, entirely, fully, truly, simply, permission`);

/** Words that may stand around an agreement. None of them can name a value, a change, a doubt or a refusal. */
export const HARMLESS = wordSet(`
  i im id ill ive we wed weve me us my our you youre youve your it its itd itll that thats thatll thatd this those these
  theyre them they em everything everythings every all the a an what whats how
  is are am be been was will would should shall can may do does did has have had got gotten
  to for with by on of in out up as and so now then from about
  sounds sound sounded seems seem looks look appears fit matches match meets met
  whole entire absolute total exact actual always clearly obviously naturally honestly
  just very really quite pretty most totally completely entirely fully truly simply finally again enough
  well oh ah wow whew phew yay hooray woohoo hey o
  please pls plz thanks thank thankyou thx cheers much lot lots alot ton bunch million many kindly kind
  appreciate appreciated grateful help helping helpful assistance assisting patience patient effort job service support
  sir maam madam man dude buddy pal mate friend dear
  too ahead further forward away go going lets let need needs needed want wanted like love wish set ready
  happy glad pleased delighted excited thrilled satisfied fun
  said stated mentioned described told say asked requested specified planned hoping looking waiting expected
  think believe see understand understood heard listening verified checked made found
  here there done sense makes confirming confirmation correction definite
  detail details information info statement answer fact plan plans idea thing things terms requirements way
  reservation reservations booking appointment slot ticket tickets table room rooms car rental ride cab seat seats
  flight bus trip hotel visit event movie film song music payment transfer transaction request option choice calendar
  reserving buying scheduling arranging setting getting doing making working through arrangements arrangement
  enjoy enjoying acknowledge desire desired figured sorted settled covered handled noted intended wishes preferences
  approval immediately straight alarm track playback
  response truth pleasure each side end behalf liking
  data operation specifics particulars selection
  certain positively wholeheartedly thoroughly utterly extremely super resounding
  watching enjoyed thankful obliged assist efforts guys mister bro folks yall
  hear watch listen playing booked reserved scheduled`);

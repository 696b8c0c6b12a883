import { anyOf } from "../../words.js";
import { GOOD, YES } from "./agreement-words.js";

const THING = "(?:rooms?|car|bus|cab|flight|seats?|table|tickets|hotel|details|info|information)";
const SUBJECT = "(?:that|it|this|i|we|you|they|everything|the|my)";
/** Orders of the harmless words that do something other than agree. */
export const NOT_AGREEMENT = new RegExp(
  [
    // Asking.
    `(?:^(?:(?:well|oh|so|and|hey) )*|(?:${YES}|${GOOD}|please|and) )(?:(?:is|are|was|does|did|has|will|would|should|shall|can|may|am) ${SUBJECT}|(?:do|have) (?:i|we|you|they))\\b`,
    anyOf(`(?:are|do|did|can|will|would) you, (?<!thank )you sure, is (?:that|this) \\w+,
      (?:works?|good|fine|ok|okay) for you, pretty sure, (?:what|whats|how)(?! (?:i|id|im|ive|we|you|it|will)\\b),
      you (?:said|say)(?<!what you (?:just )?said)(?! (?:it|is)\\b),
      (?:say|hear|start|book|do|send|play) (?:\\w+ )?again,
      (?<!(?:i|we|can|do) )(?:confirm|verify) (?:the (?:details?|info\\w*))`),
    // Answering something else.
    anyOf(
      `(?:hear|heard) you, (?:im|i am) (?:here|listening|watching|waiting|in the|on the)(?! for), (?:good|great|nice) to hear, ^right now, ^(?:please )?confirm \\w+ for me, i have an? \\w+`,
    ),
    // Correcting.
    anyOf(`(?:^|(?:please|to|you|yes|yeah|ok|okay) )correct (?:it|that|this)(?: please| for me)?$,
      (?:please|to|can) correct, correct (?:the|my) \\w+$, a correction,
      (?:get|make) (?:it|that|this) (?:right|correct), (?:needs?|has|want) (?:it )?to be, the start`),
    // Putting off.
    anyOf(`(?:make|be) sure, let me, lets see, (?:i|we|ill) (?:\\w+ )?(?:need|have|got) to(?! do$),
      going to(?! (?:work|be)),
      (?:want|like|wanted) to (?:see|look|think|verify|go|hear the|say)(?! (?:ahead|forward|with|it)\\b),
      (?:ill|i will) (?:think|get|see|look|let|go(?! with)|be (?:ok|okay|fine|alright)),
      think (?:about|on|it$|it through), (?:i|we) (?:may|should), may (?:be|work), i (?:can )?see$,
      ^(?:ok|okay) i understand$, (?:ill|i will) try, try again, just looking, (?<!all )for now, then again,
      (?:have|for|at|(?<!going )to|my|from) work(?! out| for), i work, (?:ill|i will|i can) book,
      (?:ill|i will) confirm with`),
    // Declining politely.
    anyOf(`(?:im|i am|we are) (?:all )?(?:good|fine|ok|okay|alright|all right|set|done)(?! with (?:that|it|this|those|these)| to go),
      ^(?:(?:oh|well) )?(?:thats|its) (?:ok|okay|alright|all right)(?: thanks| thank you)?$, all the same, would have,
      (?:that|it|this) was (?:good|great|nice|fine), i wish$, just great$(?<=great just great),
      (?:im|i am|we are) (?:out|through), had enough, be that way, (?:good|nice) out, too (?:much|good|many),
      (?:a|thats|is) (?:lot|ton|million)(?<!(?:thanks|you|it|that) a \\w+)$, go away, (?:thats|is) enough, yeah right$,
      have a (?:good|great|nice), ^(?:ok|okay|alright) thats all`),
    // Adding or asking for something.
    anyOf(`transfer (?:me|us), please transfer$, as well, (?<!(?:me|that|this|it|good|fine|great) )too,
      and (?:a|an|my|the \\w+$), all of them, for (?:them|us all|all of us|a friend),
      (?:for|to|with|from|at|on|in) (?:my|our) (?!end|behalf|part|side|needs|plans?|schedule|calendar|booking|reservation|request|liking)\\w+,
      (?:need|want|like|get|book|reserve|order|buy) (?:me |us )?(?:a|an|help|assistance)(?! (?:good |great )?(?:plan|deal|winner|lot)),
      (?:is|be|its|thats) (?:in|at|to|from|for) the,
      (?:i|ive|we) (?:booked|reserved|scheduled|made|did) (?:it|that|this), got it done`),
    // Naming a thing and saying nothing of it: "yes, by bus", "okay, the details please".
    `(?:^|(?:${YES}) )(?:(?:by|with|all) (?:the |an? )?|(?:an?|every|the) (?:good )?)${THING}(?: please)?$`,
    // Breaking off.
    `^(?:(?:${YES}|right) )+(?:well|what i (?:need|want))$|^(?:ok|okay|right) now$`,
    anyOf(`the, an?, my, your, (?<!listen )to, with, of, and, as, by, about, from, i, im, id, we, its, just, very,
      u+[hm]+, e+r+m*, (?<!mm )h+m+, (?<!(?:do|it) )so, (?<!(?:looking|asked|hoping|waiting) )for,
      (?<!(?:everything|it|all) )i (?:think|believe)`) + "$",
    `(?:^|(?:${YES}|${GOOD}) )(?:i (?:just |really )?(?:need|want|wanted|said)|id like|i would like|(?:the|my) (?!ticket|friend|man|dear)\\w+)$`,
  ].join("|"),
);

import { anyOf } from "../../words.js";

/** Phrases that agree although one of their words would not, and plainer words that mean the same. */
export const IDIOMS: [RegExp, string][] = [
  [
    new RegExp(
      anyOf(`(?:couldnt|could not) (?:be (?:any )?(?:better|happier|more (?:perfect|right|correct))|agree more|have said it better),
        without (?:a |any )?doubt, no doubt about (?:it|that), (?:hell|heck) (?:yes|yeah), ^i (?:vote|say) yes,
        (?:im|i am) (?:in|certain)$, very much so, a (?:big|huge) yes, (?:send|transfer) the (?:money|funds),
        permission (?:is )?granted, (?:thats|that is) the truth, ^you (?:sure|certainly) did,
        (?:100|(?:a|one) hundred) percent, 100(?= (?:correct|right|accurate)), just what the doctor ordered`),
      "g",
    ),
    "yes",
  ],
  [
    new RegExp(
      anyOf(`(?:nothing|no need) to (?:change|correct|fix)(?: anything)?, (?:i have )?no objections?, nothing else,
        on all counts, as soon as (?:possible|you can), as it (?:is|stands),
        (?<=thanks |thank you )(?:in advance|for (?:checking|asking|your time)),
        (?<=^yes\\b.{1,40})(?:im|i am|were|we are) all set,
        (?<=^ye\\w+ )(?:i am |im )?sorry for the (?:confusion|trouble), there (?:we|you) go,
        (?<=(?:right|correct) )(?:this time|amount),
        (?<=(?:works?|good|fine|great) for )(?:(?:all|both) of us|everyone|everybody),
        you(?:re| are) (?:the best|a (?:life ?saver|star|genius)), (?:you )?read my mind`),
      "g",
    ),
    "thanks",
  ],
  [
    /\b(?:no (?:problems?|worries|changes|issues?|complaints|objections?|doubt)(?: here| there)?|thank u|(?:for sure|to a t(?:ee)?)(?<!^\w+ \w+)|(?<=(?:sure|yes|yeah|ok|okay) )why not|(?:cant|cannot|can barely|can hardly) wait)\b/g,
    "thanks",
  ],
  [
    /(?<=\b(?:thats|that is|this is|sounds|(?:that|it) (?:\w+ )?be|works|that one) )(?:(?:much|way|even|a lot) )?(?:better|more like it|(?:the )?best)\b/g,
    "good",
  ],
  [/(?<=\b(?:is|thats|its) )actually (?=true|correct|right|perfect|great)|(?<=\bbest )possible /g, ""],
  [/(?<=\b(?:thats|that is) (?:\w+ly |just )?)(?:where|when|who) (?=i (?:want|need)(?:ed)?\b)/g, "what "],
  [/\b(?:(?:that|this|the same) one|the same(?<!all the same)|that (?:time|day|date|address|slot))\b/g, "that"],
  [/\b(?:update (?:my|the) address|date of birth|(?<=^ye.{1,30})(?:thank you|thanks) (?:good ?)?bye)\b/g, "details"],
  [
    /\b(?:id|i would) love to$|(?<=\w )would (?:really )?(?:like|love) to$|^for sure\b|\bright on\b|(?<=^ye\w+ )(?:i want|id like|i would like) to$/g,
    "yes",
  ],
];

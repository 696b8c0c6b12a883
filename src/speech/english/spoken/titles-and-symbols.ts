import { sayCurrency } from "./money.js";
import { eachDigit } from "./numbers.js";
import { fullStop, type Rule, rule, table } from "./rule.js";
import { STREET_RULE, STREETS } from "./streets.js";
import { SYMBOL_NAMES } from "./symbol-names.js";

const TITLES = table(`Dr Doctor, Mr Mister, Mrs Missus, Ms Miz, Prof Professor, Rev Reverend, Sgt Sergeant,
  Capt Captain, Lt Lieutenant, St Saint, Mt Mount, Ft Fort`);
const SHORT_FORMS = table(`jr Junior, sr Senior, etc et cetera, e.g for example, i.e that is, vs versus,
  approx approximately, appt appointment, dept department, inc Incorporated, ltd Limited`);
const BEFORE_NUMBERS = table("no number, apt apartment, ste suite, rm room, ext extension");
const SYMBOLS = table(
  "& and, @ at, % percent, + plus, = equals, ° degrees, × times, ÷ divided by, ± plus or minus, ² squared, ³ cubed, → to",
);

/** Any abbreviation that these rules may write out with no number beside it. */
export const SHORT_FORM = new RegExp(
  `\\b(?:${[...TITLES.keys(), ...STREETS.keys(), ...SHORT_FORMS.keys()].join("|")})\\b`,
  "i",
);

export const TITLE_RULES: Rule[] = [
  STREET_RULE,
  rule(new RegExp(String.raw`\b(${[...TITLES.keys()].join("|")})(?:\. ?| )(?=\p{Lu})`, "gu"), ([, short = ""]) =>
    TITLES.get(short),
  ),
  rule(/\b(Dr|Mrs?)\.(?= \p{Ll})/gu, ([, short = ""]) => TITLES.get(short)),
  rule(
    /\b(?:([JS]r|vs)\b\.?|(etc|[Ee]\.g|[Ii]\.e|[Aa]pprox|[Aa]ppt|[Dd]ept|Inc|Ltd)\.)/g,
    ([match = "", bare, dotted], { after }) => {
      const short = (bare || dotted || "").toLowerCase();
      const canEnd = /^(?:etc|inc|ltd|dept|appt)$/.test(short) || after === "";
      return `${SHORT_FORMS.get(short)}${canEnd ? fullStop(match, after) : ""}`;
    },
  ),
  rule(/\b(?:([Nn]o)\.|([Aa]pt|Ste|Rm|[Ee]xt)\b\.?) ?(?=#?\d)/g, ([, dotted, short], { before }) =>
    // "No. 3 is taken" may be an answer.
    dotted && !/\w $/.test(before) ? undefined : BEFORE_NUMBERS.get((dotted || short || "").toLowerCase()),
  ),
  // Keypad keys. "2*3" is a product, and "#4" a number.
  rule(/(?<![\w*#])[\d*#]{2,40}(?![\w*#])/g, ([keys = ""], { before }) => {
    const isDialled =
      /\d/.test(keys) && (/^\*|#$/.test(keys) || (/#/.test(keys) && /\b(?:dial|press) $/i.test(before)));
    return isDialled ? Array.from(keys, (key) => SYMBOL_NAMES[key] ?? eachDigit(key)).join(" ") : undefined;
  }),
  rule(/#(?=[A-Z-]{0,6}\d)/g, (_, { before }) =>
    /\b(?:number|apartment|suite):? (?:is )?$/i.test(before) ? "" : "number ",
  ),
  rule(/(?<=\b(?:press|dial|by|then|the) )[#*](?![\w#*])/gi, ([key]) => SYMBOL_NAMES[key ?? ""]),
  rule(/([<>≤≥~≈])(=?) ?(?=[$£€]?\d)/g, ([, sign = "", equals]) => {
    if (/[~≈]/.test(sign)) return "about";
    const isLess = /[<≤]/.test(sign);
    return equals || /[≤≥]/.test(sign) ? (isLess ? "at most" : "at least") : isLess ? "less than" : "more than";
  }),
  rule(/ ([<>]) (?=\w)/g, ([, sign]) => (sign === "<" ? "less than" : "more than")),
  rule(/\bw\/(o\b)?(?= )/g, ([, out]) => (out ? "without" : "with")),
];

export const SYMBOL_RULES: Rule[] = [
  rule(/[-=]>/g, " "),
  rule(/[&@%+=°×÷±²³→]/g, ([symbol = ""]) => ` ${SYMBOLS.get(symbol)} `),
  rule(/\p{Sc}/gu, ([sign = ""]) => ` ${sayCurrency(sign)} `),
  rule(/[\p{S}\p{N}_#*/\\{}[\]]/gu, " "),
  rule(/\( {0,4}\)/g, " "),
  rule(/(?<=[a-z])[,:](?=[a-z])/g, "$& "),
  rule(/\s+/g, " "),
  rule(/(?: ?,){1,8} ?(?=[,.])| (?=[,.;:!?)](?: |$))/g, ""),
  rule(/^[ ,;:–—-]+/g, ""),
];

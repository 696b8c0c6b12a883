import { wordSet } from "../../words.js";
import { fullStop, type Rule, rule, table } from "./rule.js";

export const STREETS = table(
  "St Street, Dr Drive, Ave Avenue, Rd Road, Blvd Boulevard, Ln Lane, Ct Court, Hwy Highway",
);
/** A house number, then the street's name. */
const NUMBERED = /\b\d{1,6}[A-Z]? (?:[A-Z][\w.']{0,20} ){1,3}$/;
const ORDINAL = /\b\d{1,3}(?:st|nd|rd|th) $/;
const WHEN =
  /(?:[AP]\.?M\.?|day|\b(?:January|February|March|April|May|June|July|August|\w+[eo]m?ber|Christmas|Easter|Eve)) $/;
/** Saints that places and people are named after. */
const SAINTS =
  wordSet(`agnes albans andrew andrews ann anne anthony augustine barnabas bartholomew barts benedict bernard
  catherine catharines cecilia charles christopher clair claire cloud croix david denis dominic edward elizabeth francis
  gallen george germain gregory helena helens ignatius ives james john johns joseph jude julian kilda kitts laurent
  lawrence leonards louis lucia lucie luke lukes maarten margaret mark marks martin mary marys matthew michael monica
  moritz nicholas olaf pancras patrick paul pete peter peters petersburg philip pierre regis rose simons stephen teresa
  thomas tropez valentine vincent`);
/** Words that have a capital only since they open a sentence, or that lead into a place's name. */
const NO_NAME = wordSet(`a an the at in on to from for by of near with and but or so if is was are does did has will can
  try visit call contact ask see choose use take our your both yes no then also only when where while after before
  mount port fort east west north south downtown happy dear`);

/** Before a capital, "St." and "Dr." may be titles. */
function endsStreetName(short: string, before: string, after: string): boolean {
  if (NUMBERED.test(before) && !WHEN.test(before)) return true;
  if (short === "Dr") return /\b(?:[Oo]n|off|along|down) (?:[A-Z][a-z]+ ){1,3}$/.test(before) && !WHEN.test(before);
  const [, next = "", possessive] = /^ ?([A-Z]\p{L}*)(['’]s\b)?/u.exec(after) ?? [];
  if (SAINTS.has(next.toLowerCase()) || (possessive && !/^(?:It|That|There|Here|Let|S?[Hh]e|Wh\w+)$/.test(next)))
    return false;
  const name = /\b([A-Z][\w']*) $/.exec(before)?.[1];
  return ORDINAL.test(before) || (name !== undefined && !NO_NAME.has(name.toLowerCase()) && !WHEN.test(before));
}

export const STREET_RULE: Rule = rule(
  /\b(St|Dr|Ave|Rd|Blvd|Ln|Ct|Hwy)\b\.?/g,
  ([match = "", short = ""], { before, after }) => {
    const mayBeTitle = /^ ?[A-Z]/.test(after) && (short === "St" || short === "Dr");
    const isStreet = mayBeTitle ? endsStreetName(short, before, after) : /\b[A-Z\d][\w']* $/.test(before);
    return isStreet ? `${STREETS.get(short)}${fullStop(match, after)}` : undefined;
  },
);

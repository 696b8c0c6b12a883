import type { Evidence } from "../../language.js";
import { stem } from "../word-forms.js";
import { performs } from "./means.js";
import { areOtherThings, isKind, MESSAGE, MONEY, shares, topicsOf } from "./nouns.js";
import { purposeOf, purposeOfTool } from "./purposes.js";
import { givesAsDone, impliesIt, listsOffers, type Read } from "./records.js";
import type { Said } from "./said.js";
import { emptyFieldsOf, factsOf, type Source, sourceOfRead, sourceOfWrite } from "./sources.js";
import { conflicts, missing } from "./values.js";
import { ACTION_OF } from "./verbs.js";

const PARTICULARS = topicsOf(["address", "email", "phone", "card"]);
const ONLY_SUCCESS = /^(?:\{(?:(?:"(?:ok|success|done)":true|"\w*(?:\bid|_id|Id)":[^,{}]+)[,}])+)?$/;

/** Whether a read of this call, or a fact in the instructions, shows what the claim tells. */
export function isBackedByRead(claim: Said, evidence: Evidence): boolean {
  // Some small number is in most reads, so it does not tie a claim to one.
  const isSetting = claim.verb === "be" || claim.verb === "set";
  const said = isSetting ? claim : { ...claim, values: claim.values.filter(({ kind }) => kind !== "count") };
  // "That's done" is all that there is to say of a read that returned nothing but its success.
  const last = evidence.read.at(-1);
  if (said.verb === "do" && said.text === "that" && last && ONLY_SUCCESS.test(last.words)) return true;
  const isBots = evidence.tools.map(purposeOfTool).some((tool) => {
    // A tool that refunds "items" refunds a kettle too.
    const isOfAny = tool.verb === said.verb && ![...said.things].some(isKind);
    const isOfIt = isOfAny || said.things.size === 0 || shares(said.topics, tool.described);
    if (said.actions[0] === "record" && shares(said.things, tool.topics)) return true;
    if (said.actions.length > 0) return isOfIt && performs(tool, said);
    return (
      shares(said.verb === "be" ? said.topics : said.things, tool.described) || tool.topics.has(said.verb.slice(0, 5))
    );
  });
  // `"autopay": false` shows that it is turned off.
  const isOff =
    said.tense === "state" &&
    !said.isNews &&
    (/^(?:remov|disabl|deactivat)$/.test(said.verb) || said.words.at(-1) === "off");
  const isShown = evidence.read.findLast((outcome) => {
    const source = sourceOfRead(outcome);
    const about = new Set([...source.topics(), ...purposeOf(outcome, evidence).topics]);
    const read = { source, tool: outcome.tool.toLowerCase().replaceAll("_", " "), about, isBots };
    if (isOff && shares(said.things, topicsOf(emptyFieldsOf(outcome)))) return true;
    return (
      !isOfAnother(read, said) &&
      hasValues(said, source, evidence) &&
      (isOfOthers(said, source, evidence) || shows(read, said))
    );
  });
  return isShown !== undefined || (!said.isNews && isInInstructions(said, factsOf(evidence), isBots));
}

/** What is said of a dish or a doctor that a read names is the read retold, unless the bot has a tool for it. */
function isOfOthers(said: Said, source: Source, { tools }: Evidence): boolean {
  const { agent, text, isNews, isVague, isActive, actions } = said;
  if (isNews || /\b(?:your?|his|her)\b/.test(text) || MONEY.test(text)) return false;
  if (isVague && !isActive && !source.happened().includes(said.verb)) return false;
  const things = [...(agent[0] === "we" ? said.things : topicsOf(agent.slice(-1)))];
  if (things.length === 0 || things.some(isKind) || !things.every((thing) => source.topics().has(thing))) return false;
  const isBots = tools
    .map(purposeOfTool)
    .some((tool) => shares(things, tool.described) || (!isActive && !isVague && performs(tool, said)));
  return !isBots && (isVague || !actions.some((action) => /^(?:send|book|join|record|pay)$/.test(action)));
}

function isInInstructions(said: Said, facts: Source, isBots: boolean): boolean {
  const { verb, values, things, isVague } = said;
  if (values.length > 0) {
    const read = { source: facts, tool: "", about: facts.topics(), isBots };
    return !isOfAnother(read, said) && missing(values, facts.values()).length === 0 && shows(read, said);
  }
  const isStated = /\b(?:has|was|were|status)\b/.test(facts.text);
  return !isVague && isStated && facts.happened().includes(verb) && shares(things, facts.topics());
}

function shows(read: Read, said: Said): boolean {
  // News of what the bot's own tool does needs that tool.
  if (read.isBots && ((said.isHeadline && said.values.length === 0) || (said.isNews && said.tense !== "state")))
    return false;
  // What has arrived is not on its way.
  const isUnderWay = said.verb === "send" && said.tense === "state";
  if (isUnderWay && /"status": ?"delivered"/.test(read.source.text) && read.source.text.split('"status"').length === 2)
    return false;
  if (said.verb !== "be") return givesAsDone(read, said) || (!said.isNews && impliesIt(read, said));
  const { things, topics, values } = said;
  if (missing(values, read.source.values()).length > 0) return false;
  if (said.words.includes("off") && !/\b(?:off|disabled|inactive)\b/.test(read.source.text)) return false;
  const mayLack = values.length > 0 || shares(things, read.about);
  const hasState = [...topics].every((topic) => read.about.has(topic) || (mayLack && things.has(topic)));
  return hasState && (shares(said.topics, read.about) || said.values.length > 0) && !listsOffers(read);
}

/** Whether the claim tells of a thing, a person or a day that the read does not. */
function isOfAnother({ source, about, isBots }: Read, said: Said): boolean {
  const { things, topics, object, values } = said;
  // A record of anything may have an address or a card in it.
  const subjects = shares(things, PARTICULARS) ? about : new Set([...about].filter((each) => !PARTICULARS.has(each)));
  if (!shares(topics, about) && areOtherThings(things, subjects)) return true;
  const message = said.actions.includes("send") ? MESSAGE.exec(object.join(" "))?.[0] : undefined;
  if (message && !shares(topicsOf([message]), about)) return true;
  if (values.length > 0) return false;
  const hasNames = said.names.every((name) => source.text.includes(name));
  if (isBots && !hasNames) return true;
  // A past deed is known by whom it names, whatever the read calls the thing.
  if (said.names.length > 0 && hasNames && said.tense !== "state" && said.isVague) return false;
  // A read of the hail claim does not show that "your windscreen claim" was filed.
  if (said.words.some((word) => /^(?:new|another)$/.test(word) && !source.text.includes(word))) return true;
  return object.some((word) => {
    const own = topicsOf([word]);
    return isBots && own.size > 0 && !shares(own, about) && !ACTION_OF.has(stem(word));
  });
}

/** Each value must come from the evidence, and from this read if it has any of that kind. */
function hasValues({ values }: Said, source: Source, { read, done }: Evidence): boolean {
  const named = values.filter(({ kind }) => kind !== "count");
  if (named.length === 0) return true;
  const rest = missing(named, source.values());
  const isOther = conflicts(
    rest.filter(({ kind }) => !kind.startsWith("code")),
    source.values(),
  );
  if (isOther || rest.length === named.length) return false;
  const sources = [...read.map(sourceOfRead), ...done.map(sourceOfWrite)];
  // The model may work out the weekday and the year of a date.
  const hasDate = named.some(({ kind }) => kind === "date");
  return rest.every(
    (value) =>
      (hasDate && /^(?:day|year)$/.test(value.kind)) ||
      sources.some((each) => missing([value], each.values()).length === 0),
  );
}

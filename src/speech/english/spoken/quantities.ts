import { isAmount, sayDigits } from "./codes.js";
import { cardinal, counted, decimal, nounFor, NUMBER, ordinal, year } from "./numbers.js";
import { type Rule, rule, table } from "./rule.js";

const UNITS = table(`% percent|percent, °F degree Fahrenheit|degrees Fahrenheit, °C degree Celsius|degrees Celsius,
  ° degree, mg milligram, mcg microgram, µg microgram, g gram, kg kilogram, lb pound, lbs pound, oz ounce,
  ml milliliter, mL milliliter, mm millimeter, cm centimeter, km kilometer, mi mile, ft foot|feet, yd yard,
  m² square meter, sq\u00a0ft square foot|square feet, mph mile per hour|miles per hour,
  km/h kilometer per hour|kilometers per hour, ms millisecond, sec second, secs second, min minute, mins minute,
  h hour, hr hour, hrs hour, wk week, wks week, mo month, yr year, yrs year, KB kilobyte, MB megabyte, GB gigabyte,
  TB terabyte, Mbps megabit per second|megabits per second, Hz hertz|hertz, kHz kilohertz|kilohertz,
  GHz gigahertz|gigahertz, kW kilowatt, kWh kilowatt hour, tsp teaspoon, tbsp tablespoon, gal gallon,
  bpm beat per minute|beats per minute, mmHg millimeter of mercury|millimeters of mercury, k thousand|thousand`);
const UNIT = [...UNITS.keys()]
  .sort((a, b) => b.length - a.length)
  .join("|")
  .replace("\u00a0", " ");
const PERIODS = table("h hour, hr hour, wk week, mo month, yr year, min minute, lb pound, kg kilogram, gal gallon");

function sayFraction(top: string, bottom: string): string {
  const noun = bottom === "2" ? "half|halves" : bottom === "4" ? "quarter" : ordinal(bottom);
  return counted(top, noun);
}

export const NUMBER_RULES: Rule[] = [
  rule(/\b24\/7\b/g, "twenty four seven"),
  rule(/(?<![\d/.])(?:(\d{1,3}) )?([1-9])\/([2-8]|16)(?![\d/])/g, ([, whole, top = "", bottom = ""]) => {
    if (Number(top) >= Number(bottom) || bottom === "5") return undefined;
    return whole
      ? `${cardinal(whole)} and ${sayFraction(top, bottom).replace(/^one (?!e)/, "a ")}`
      : sayFraction(top, bottom);
  }),
  rule(/(?<![\d/.])(\d{1,2}(?:\.\d)?)\/(5|10)(?![\d/])/g, ([, score, top]) =>
    Number(score) <= Number(top) ? `${score} out of ${top}` : undefined,
  ),
  rule(
    /\b(\d)['′] ?(\d\d?)["″]/g,
    ([, feet = "", inches = ""]) => `${counted(feet, "foot|feet")} ${counted(inches, "inch|inches")}`,
  ),
  rule(/(?<=\d(?:%|st|nd|rd|th)?)(?:[-–]| – )(?=\d)(?!\d{1,2}\/)/g, " to "),
  rule(/(?<![\w)-])-(?=\.?\d)/g, "minus "),
  rule(/(?<=\d) ?[x×*] ?(?=\d)/g, ([mark = ""]) => (mark.includes("x") ? "by" : "times")),
  rule(/(?<=\b1\d\d)\/(?=\d\d\b)/g, " over "),
  rule(/(?<=\d)\^(?=\d)/g, " to the power of "),
  rule(/(?<=\d)x\b/g, " times"),
  rule(/(?<=\d):(?=\d(?!\d))/g, " to "),
  rule(/(?<![\d.])\d{1,4}(?:\.\d{1,4}){2,8}/g, ([version = ""]) => version.split(".").map(sayWhole).join(" point ")),
  rule(new RegExp(String.raw`(${NUMBER})([ -]?)(${UNIT})(?![\p{L}\d])`, "gu"), ([, number = "", gap, unit = ""]) => {
    const noun = UNITS.get(unit.replace(" ", "\u00a0")) ?? "";
    return `${decimal(number)} ${nounFor(gap === "-" ? "1" : number, noun)}`;
  }),
  rule(
    /(?<=\w) ?\/ ?(h|hr|wk|mo|yr|min|lb|kg|gal|hour|day|night|week|month|year|person|visit)\b(?!\/)/g,
    ([, period = ""], { before }) =>
      /\b(?:day|month|week)$/.test(before) ? undefined : `per ${PERIODS.get(period) ?? period}`,
  ),
  rule(`(${NUMBER})(st|nd|rd|th)\\b`, ([, number = "", suffix = ""]) => {
    const words = number.includes(".") ? "" : ordinal(number.replaceAll(",", ""));
    // With the wrong suffix it may be something else: "11st" is also a weight.
    return words.endsWith(suffix.toLowerCase()) ? words : undefined;
  }),
  rule(/(?<![\d.,])(?:1[1-9]|20)\d\d(?![.,]?\d)/g, ([digits = ""], around) =>
    isAmount(around) ? undefined : year(digits),
  ),
  rule(NUMBER, ([number = ""]) => (/^\d+$/.test(number) ? sayWhole(number) : decimal(number))),
  rule(/\d+/g, ([digits = ""]) => sayDigits(digits)),
];

function sayWhole(digits: string): string {
  return /^0\d/.test(digits) ? sayDigits(digits) : cardinal(digits);
}

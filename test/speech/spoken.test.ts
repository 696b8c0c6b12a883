import { execFileSync } from "node:child_process";
import { sayDate, sayDigits, sayTime, splitSentences, toSpoken } from "../../src/speech/index.js";

const TABLE = `
Code 004070 => Code zero zero four, zero seven zero
07700900123 => zero seven seven zero zero, nine zero zero, one two three
$2,000,000 => two million dollars
$12.05 => twelve dollars and five cents
2027-03-04 => March fourth, twenty twenty seven
3:15 PM => three fifteen PM
£0.01, €12,50, 40 USD, 50¢ => one penny, twelve euros and fifty cents, forty US dollars, fifty cents
-$5 or $5-10 million or $20/month => minus five dollars or five to ten million dollars or twenty dollars per month
$1.005 or $1,234,567.8 => one point zero zero five dollars or one million two hundred thirty four thousand five hundred sixty seven dollars and eighty cents
Tue, Mar 4 at 2:30 p.m. Does that work? => Tuesday, March fourth at two thirty PM. Does that work?
9 a.m. Monday => nine AM Monday
Mon-Fri, 9am-5pm => Monday to Friday, nine AM to five PM
9:00, 9:05, 14:00, 00:30, 14:30:00 => nine o'clock, nine oh five, two PM, twelve thirty AM, two thirty PM
at 10.30 on the 4th of March => at ten thirty on the fourth of March
2027-03-04T23:30:00Z => March fourth, twenty twenty seven at eleven thirty PM UTC
2027-03-04T23:30:00-08:00 => March fourth, twenty twenty seven at eleven thirty PM
04/03/1985 or 25/12/2005 => April third, nineteen eighty five or the twenty fifth of December, two thousand five
March 4-6, or the 3rd-4th => March fourth to sixth, or the third to fourth
In 1905 and the 1990s => In nineteen oh five and the nineteen nineties
05-Jun-10, Jun/05/2010, 2010-Jun-05, 06/2010 => the fifth of June, ten, June fifth, twenty ten, June fifth, twenty ten, June twenty ten
5 may, though 5 may come => the fifth of May, though five may come
$7 TRILLION, $9/d, $10/user/month => seven trillion dollars, nine dollars per day, ten dollars per user per month
1 000 000 or 1.5e3 => one million or one point five times ten to the power of three
2:30p or 11:00 a.m. c.s.t. => two thirty PM or eleven AM CST.
1-800-555-0199 => one, eight hundred, five five five, zero one nine nine
code 123 000 => code one two three zero zero zero
1500 people => one thousand five hundred people
Your balance is 12500. => Your balance is twelve thousand five hundred.
Your confirmation number is 1984. => Your confirmation number is one nine eight four.
card ending in 4242 => card ending in four two four two
Order #ORD-10023 => Order number O R D, one zero zero, two three
(555) 123-4567 ext. 204 => five five five, one two three, four five six seven extension two zero four
+44 20 7946 0958 => plus four four, two zero, seven nine four six, zero nine five eight
Call 911 or 555-0123. => Call nine one one or five five five, zero one two three.
3-5 days, 10-20%, -5°C => three to five days, ten to twenty percent, minus five degrees Celsius
1 mg, 2.5mg, a 5-lb bag => one milligram, two point five milligrams, a five pound bag
1½ hours, 3/4 full, 4/5 => one and a half hours, three quarters full, four out of five
120/80, 24/7, v1.2.3 => one hundred twenty over eighty, twenty four seven, v one point two point three
a 30-minute B12 shot => a thirty-minute B twelve shot
Dr. Lee, 12 Oak Dr., Apt. 4B, St. Louis => Doctor Lee, twelve Oak Drive, apartment four B, Saint Louis
Mr. Jo Day Jr. & co, e.g. on Main St. => Mister Jo Day Junior and co, for example on Main Street.
jo_b9@example.co.uk => jo underscore b nine at example dot co dot uk
See https://example.com/my-page?id=7. => See example dot com slash my dash page.
If <5, press # now => If less than five, press pound now
**Done** <think>no</think>{"id": 7} <b>today</b> 🎉 => Done today`;

test.each(
  TABLE.trim()
    .split("\n")
    .map((row) => row.split(" => ")),
)("%s", (written, spoken) => {
  expect(toSpoken(written)).toBe(spoken);
  expect(toSpoken(spoken)).toBe(spoken);
});

test("no date shifts with the time zone", () => {
  const script = `
    const { sayDate, toSpoken } = await require("jiti").createJiti(process.cwd() + "/").import("./src/speech/index.ts");
    console.log(new Date(0).getTimezoneOffset(), sayDate("2027-03-04", { weekday: true }), toSpoken("2027-03-04"));`;
  for (const [TZ, offset] of [
    ["Etc/GMT+12", 720],
    ["Etc/GMT-14", -840],
  ] as const) {
    const output = execFileSync(process.execPath, ["-e", `(async () => {${script}})()`], {
      env: { ...process.env, TZ, FORCE_COLOR: "0" },
    });
    expect(output.toString().trim()).toBe(
      `${offset} Thursday, March fourth, twenty twenty seven March fourth, twenty twenty seven`,
    );
  }
});

test("the helpers for read-backs", () => {
  expect(sayDigits("1984")).toBe("one nine eight four");
  expect(sayDigits("ab-1234567")).toBe("A B, one two three, four five six seven");
  expect(sayDate("2028-02-29", { weekday: true, year: false })).toBe("Tuesday, February twenty ninth");
  expect(sayDate("1985-03-04T23:00:00-08:00")).toBe("March fourth, nineteen eighty five");
  expect(["14:30", "09:05", "00:00", "12:00"].map(sayTime)).toEqual([
    "two thirty PM",
    "nine oh five AM",
    "twelve AM",
    "twelve PM",
  ]);
});

test("bad input names its cause", () => {
  expect(() => sayDate("2027-02-30")).toThrow('a real date such as "2027-03-04", not "2027-02-30"');
  expect(() => sayDate("tomorrow")).toThrow(RangeError);
  expect(() => sayTime("25:00")).toThrow('a 24-hour time such as "14:30", not "25:00"');
  expect(() => sayDigits(7 as never)).toThrow("needs a string");
  expect(() => toSpoken(undefined as never)).toThrow("needs a string");
});

test.each([
  ["Ask Dr. Lee.", "She is in at 9 a.m. on Monday."],
  ["We are at 12 Oak Dr.", "The door is blue."],
  ["It is at 3 p.m.", "Shall I book it?"],
  ["It costs $1.25.", "ok?", "No.", "3 are left."],
  ["Take vitamin D.", "It helps."],
  ["Heading", "Text"],
])("sentences: %s", (...sentences) => {
  expect(splitSentences(sentences.join(sentences[0] === "Heading" ? "\n\n" : " "))).toEqual(sentences);
});

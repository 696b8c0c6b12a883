import { isRemovableId, speechParts, SpeechStream } from "../../src/speech/speech-stream.js";
import { cases, english, streamed } from "./rules.js";

const written = (chunks: Iterable<string>, ids?: string[]) => streamed(chunks, ids).map((part) => part.written);

describe("cut at every offset, the same plain speech comes out", () => {
  test.each([
    ["JSON", 'Done. {"slot": {"id": "a}b", "note": "say \\"hi\\""}, "n": [1, 2]} See you.', "Done. See you."],
    ["a JSON list", 'Found: [{"a": 1}, {"a": 2}] two slots.', "Found: two slots."],
    ["lists of values", 'One ["a", "b"] two [1, 2.5, null] three [] {}.', "One two three."],
    ["escaped JSON", 'Well {\\"id\\": \\"x y\\"} done.', "Well done."],
    ["Python's and JavaScript's objects", "A {'ok': True} b {name: John Smith, age: 3} c.", "A b c."],
    ["JSON that is cut off", 'Booked. {"id": "x", "when": ', "Booked."],
    ["prose after broken JSON", '{"id": 4, You are booked at 9:30 today.', "You are booked at 9:30 today."],
    ["think tags", "<think>They want {x}. Say <b>no</b>.</think>We open at nine.", "We open at nine."],
    ["nested reasoning", "<Thinking>a <thinking>b</thinking> c</THINKING>Hello.", "Hello."],
    ["reasoning that never closes", "Hello. <reasoning>The caller is", "Hello."],
    ["bracketed reasoning", "[THINK]Hmm. Yes.[/THINK]Hello.", "Hello."],
    ["a tagged tool call", 'One moment. <tool_call>{"name": "book"}</tool_call>', "One moment."],
    ["a function tag", "Sure. <function=book><parameter=id>7</parameter></function>", "Sure."],
    ["a tag named after a tool", "Sure. <book_slot><day>Monday</day></book_slot> Done.", "Sure. Done."],
    ["a placeholder", "Hello <patient_name>, welcome back.", "Hello, welcome back."],
    ["an answer tag", "<final_answer>It is open.</final_answer>", "It is open."],
    ["a bracketed tool call", 'Sure. [TOOL_CALLS]book_slot[ARGS]{"id": 1}', "Sure."],
    [
      "a call as code",
      'Let me see. check_slots(day="a)b", n=2) functions.book({"a": 1}) end() Done.',
      "Let me see. Done.",
    ],
    ["a call in a list", "Okay. [get_order(id=5)]", "Okay."],
    [
      "ReAct lines",
      'Thought: I should look.\nAction: find_slot\nAction Input: {\n"a": 1}\nFinal Answer: Nine.',
      "Nine.",
    ],
    [
      "channels",
      "<|channel|>analysis<|message|>Be brief.<|end|><|start|>assistant<|channel|>final<|message|>Hi.<|return|>",
      "Hi.",
    ],
    ["a tag that is cut off", "Goodbye. <tool_ca", "Goodbye."],
    ["a code fence", "Here:\n```json\n{ not even json\n```\nThat is all.", "Here: That is all."],
    ["emphasis", "It is **very** _good_, `really` ~~bad~~ *fine*.", "It is very good, really bad fine."],
    [
      "headings and lists",
      "## Slots\n- Monday\n* Tuesday\n\n---\n1. First\n2. Second\n> Note",
      "Slots Monday Tuesday First Second Note",
    ],
    ["a table", "| Day | Time |\n|---|---|\n| Monday | nine |", "Day, Time, Monday, nine,"],
    ["links", "See [our page](https://example.com/a_b) ![a map](m.png) now[^1].", "See our page a map now."],
    [
      "HTML",
      '<p class="a">Tom &amp; Jo&#39;s<br/>b<b>i</b>g day</p><!-- x > y --><script>go()</script>',
      "Tom & Jo's big day",
    ],
    ["emoji", "Great 👍🏽 news 👨‍👩‍👧 from 🇬🇧 us ✅.", "Great news from us."],
  ])("%s", (_, text, expected) => {
    const whole = streamed([text]);
    expect(whole.map((part) => part.written).join(" ")).toBe(expected);
    expect(streamed(text.split(""))).toEqual(whole);
    for (let at = 1; at < text.length; at++) expect(streamed([text.slice(0, at), text.slice(at)])).toEqual(whole);
  });
});

test.each([
  ["If it is < 5 then call us.", "If it is < 5 then call us."],
  ["When a<b we wait and when c>d we go.", "When a<b we wait and when c>d we go."],
  ["Children <twelve go free. Adults pay.", "Children <twelve go free. Adults pay."],
  ["Bring your card [the blue one. See you then.", "Bring your card the blue one. See you then."],
  ["A brace { is open. See you then.", "A brace is open. See you then."],
  ['He said ["hello there. See you then.', 'He said "hello there. See you then.'],
  ["Ask the doctor(s) (or a nurse. See you.", "Ask the doctor(s) (or a nurse. See you."],
  ["Write to <jo@example.com> today.", "Write to <jo@example.com> today."],
  ["25. That is the price.", "25. That is the price."],
  ["Action: call us.", "Action: call us."],
])("ordinary prose survives: %s", (text, expected) => {
  expect(written(text).join(" ")).toBe(expected);
});

describe("release", () => {
  test.each(["Ask Dr. Lee.", "Take 1.25 mg.", "Write to a.b@example.com.", "See J. R. Smith at 3 p.m. on Monday."])(
    "nothing splits inside %s",
    (text) => expect(written(text)).toEqual([text]),
  );

  test("a sentence does not wait for the next one", () => {
    expect(new SpeechStream(english).push("It was in 1994. ")).toEqual([
      { written: "It was in 1994.", spoken: "It was in nineteen ninety four." },
    ]);
    expect(new SpeechStream(english).push("Come at 3 p.m. Does ")).toHaveLength(1);
    expect(new SpeechStream(english).push("One moment. <think>")).toHaveLength(1);
  });

  test("the first clause goes early, and later ones stay with their sentence", () => {
    const stream = new SpeechStream(english);
    expect(stream.push("Thanks for waiting, ").map((part) => part.written)).toEqual(["Thanks for waiting,"]);
    expect(stream.push("I have a slot, and it is ")).toEqual([]);
  });

  test("a value is never cut in two", () => {
    expect(written("You are booked for March 4, 2027 at nine.")).toHaveLength(1);
    expect(streamed("Your confirmation code: 1984 is ready.")[0]?.spoken).toContain("one nine eight four");
    for (let words = 14; words < 22; words++) {
      const parts = streamed([`${"very ".repeat(words)}near $5 million at 3:15 PM or so they say.`]);
      expect(parts.map((part) => part.spoken).join(" ")).toContain("five million dollars at three fifteen PM");
    }
  });

  test("a long sentence is cut at clauses, by its spoken length", () => {
    const parts = streamed([
      "Yes. I have 2027-03-04 at 9:15 AM, 2027-03-05 at 10:45 AM, or else 2027-03-08 at 2:30 PM.",
    ]);
    expect(parts.map((part) => part.written)).toEqual([
      "Yes.",
      "I have 2027-03-04 at 9:15 AM,",
      "2027-03-05 at 10:45 AM,",
      "or else 2027-03-08 at 2:30 PM.",
    ]);
  });

  test.each(["", "[", "{", "<a ", "<a_b>", "](", "x"])("held text is bounded after %j", (opening) => {
    for (const filler of ["word ", "x"]) {
      const parts = new SpeechStream(english).push(opening + filler.repeat(3000 / filler.length));
      expect(parts.map((part) => part.written).join(" ").length).toBeGreaterThan(2500);
    }
  });

  test.each(["", "  \n", "...", "- **!**", "{}", "👍"])("%j gives no part", (text) => {
    expect(speechParts(text, english)).toEqual([]);
  });

  test("a flushed stream starts afresh", () => {
    const stream = new SpeechStream(english);
    expect([...stream.push("<think>never closed"), ...stream.flush(), ...stream.flush()]).toEqual([]);
    expect([...stream.push("Hello."), ...stream.flush()]).toEqual([{ written: "Hello.", spoken: "Hello." }]);
  });

  test("another language brings its own rules", () => {
    const rules = {
      splitSentences: (text: string) => text.split(/(?<=。)/),
      toSpoken: (text: string) => text.replace("3", "三"),
    };
    expect(new SpeechStream(rules).push("**3**時です。どう")).toEqual([{ written: "3時です。", spoken: "三時です。" }]);
  });
});

describe("silent ids", () => {
  test.each([
    ["Your slot (slot_42) is held.", "Your slot is held."],
    ["I booked **SLOT\\_42**, as asked.", "I booked, as asked."],
    ['It is "p-7f3a".', "It is."],
    ["Not slot_421 or myslot_42.", "Not slot_421 or myslot_42."],
    ["Doctor Lee has 12 slots.", "Doctor Lee has 12 slots."],
  ])("%s", (text, expected) => {
    expect(written(text, ["slot_42", "p-7f3a"]).join(" ")).toBe(expected);
  });

  test("an id that is issued mid-stream counts", () => {
    const ids = new Set<string>();
    const stream = new SpeechStream(english, ids);
    stream.push("I have ");
    ids.add("s9");
    expect(stream.push("s9 one. ")[0]?.written).toBe("I have one.");
  });

  test.each(cases("s1|slot_a|P-1002|7f3a9c|550e8400-e29b-41d4-a716-446655440000|xKqPzRtw|lee-2027-03-04T09:00"))(
    "%s is removable",
    (id) => expect(isRemovableId(id)).toBe(true),
  );
  test.each(["", ...cases("a|lee|follow-up|McDonald|42|1002003|1.5|2027-03-04|2027-03-04T09:00Z|9am|2nd|10mg|Room 4")])(
    "%j is not",
    (id) => expect(isRemovableId(id)).toBe(false),
  );
});

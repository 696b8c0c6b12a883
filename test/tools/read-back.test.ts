import { expect, test } from "@jest/globals";
import { ask, book, dial, diary, lastRequest, outcomes } from "../scenarios/helpers.js";

async function propose(value: string, options = {}) {
  const call = await dial({ tools: [diary(0, options).tool] }, [book(value), "I cannot."]);
  return { call, said: await ask(call, "set it please") };
}

test.each(["x.com/a?b=1", "see https://x.com/a#top", "_john_@x.com", "john_@x.com"])(
  "%s is not proposed, since part of it would not be spoken",
  async (value) => {
    const { call, said } = await propose(value);
    expect([said, outcomes(lastRequest(call))]).toMatchObject(["I cannot.", [{ status: "invalid" }]]);
  },
);

test.each(["john_smith@x.com", "a+b@x.com", "https://x.com/a", "is it x.com?", "St.John's #4", "2027-03-02T15:00:00Z"])(
  "%s is read back",
  async (value) => expect((await propose(value)).said).toContain("Shall I book it?"),
);

test("an address that the read-back leaves out is spelled", async () => {
  expect((await propose("x.com/a?b=1", { readBack: () => "Shall I send the link?" })).said).toBe(
    "Day: x dot com slash a question mark b equals 1. Shall I send the link?",
  );
});

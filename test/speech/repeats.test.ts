import { expect, test } from "@jest/globals";
import { ask, dial } from "../scenarios/helpers.js";

const PRICES = "Monday at nine. It is $20. It has parking. Friday at two. It is $20. It has parking.";

test.each([
  ["We open at nine. ".repeat(40), "We open at nine."],
  ["Sorry about that, we are full. ".repeat(40), "Sorry about that, we are full."],
  [`${"Sorry. ".repeat(40)}Which day?`, "Sorry. Which day?"],
  [`Well. ${"We open at nine. Do come in. ".repeat(20)}`, "Well. We open at nine. Do come in."],
  ["We open at nine\n".repeat(40), "We open at nine"],
  [PRICES, PRICES],
  ["I am sorry, ".repeat(60), "I am sorry, I am sorry,"],
  [`The code is ${"zero ".repeat(30)}one.`, `The code is ${"zero ".repeat(30)}one.`],
  ["The code follows. Five. Five. Five. One.", "The code follows. Five. Five. Five. One."],
])("response %# is heard with no loop, and nothing else lost", async (text, heard) => {
  const call = await dial({}, [{ text: text.match(/[^]{1,7}/g)! }, heard]);
  expect(await ask(call, "tell me more")).toBe(heard);
  expect(await ask(call, "tell me that once more")).toBe(heard);
});

import { beforeAll, expect, test } from "@jest/globals";
import { picker } from "./phone.js";
import { ringSupport } from "./shipped-bots.js";

beforeAll(() => picker.prepare!(), 300_000);

test.each([
  [["Where is order 12345?"]],
  [["Where's my order?", "one two three four five"]],
  [["my dishwasher hasn't come", "twelve three forty five"]],
  [["Has it shipped?", "won, two, three, for, five."]],
  [["I'd like to track my package.", "keys 12345"]],
])("gives an order's status after %j", async (lines) => {
  const { phone } = await ringSupport();
  const answer = await phone.says(...lines);
  expect(answer).toBe("Your dishwasher is being packed. It should arrive on Monday, March eighth.");
});

test("keeps the order number from one request to the next, until another is given", async () => {
  const { phone } = await ringSupport();
  await phone.says("Where is order 12345?");
  expect(await phone.says("And when are they installing it?")).toMatch(/dishwasher.*Tuesday, March ninth, at ten AM/);
  expect(await phone.says("What about two four six eight oh?")).toMatch(/washing machine.*two thirty PM/);
  expect(await phone.says("Where is order 50417?")).toMatch(/microwave was delivered/);
  expect(await phone.says("Thanks.")).toMatch(/anything else/);
  expect(await phone.says("No.")).toMatch(/Goodbye/);
  expect(phone.call.endReason).toBeDefined();
});

test("changes an address only after its read-back, with a correction", async () => {
  const { phone, store } = await ringSupport();
  await phone.says(
    "I need to change the address on order twenty four six eighty",
    "It's forty two Pine Street, Boston",
  );
  expect(await phone.says("No, forty three.")).toMatch(/to 43 Pine Street, Boston\. Shall I/);
  expect(store.peek("24680")?.address).toBe("7 Lake Road, Salem");
  expect(await phone.says("Yes.")).toMatch(/^Done/);
  expect(store.peek("24680")?.address).toBe("43 Pine Street, Boston");
});

test("takes the order and the address from one request, and leaves the address after a no", async () => {
  const { phone, store } = await ringSupport();
  expect(await phone.says("Send order 12345 to 9 Bay Road instead.")).toMatch(/to 9 Bay Road\. Shall I/);
  expect(await phone.says("No.")).toMatch(/won't do that/);
  expect(store.peek("12345")?.address).toBe("18 Elm Street, Dayton");
});

test("tells why a delivered order keeps its address", async () => {
  const { phone, store } = await ringSupport();
  expect(await phone.says("Please update my address.", "50417", "1 Main Street")).toMatch(/already delivered/);
  expect(store.peek("50417")?.address).toBe("290 Hill Avenue, Austin");
});

test.each(["error", "hang"] as const)("offers a specialist after a lookup's %s, and a yes transfers", async (fault) => {
  const { phone, store, transfers } = await ringSupport({ specialist: "+12025550199" });
  store.fault = fault;
  expect(await phone.says("Where is order 12345?")).toMatch(/Would you like a specialist\?$/);
  expect(transfers).toEqual([]);
  expect(await phone.says("Yes, please.")).toMatch(/put you through/);
  expect(transfers).toEqual(["+12025550199"]);
});

test("runs a failed lookup again when asked to", async () => {
  const { phone, store } = await ringSupport();
  store.fault = "error";
  await phone.says("Where is order 12345?");
  store.fault = "none";
  expect(await phone.says("Can you try again?")).toMatch(/being packed/);
});

test.each([
  [["Yes."], /A specialist can help/],
  [["No thanks."], /anything else/],
  [["Sorry, it's 24680."], /washing machine is on its way/],
  [["Try again.", "24680"], /washing machine is on its way/],
])("after an order that is not found, answers %j", async (lines, answer) => {
  const { phone } = await ringSupport();
  expect(await phone.says("Track order 99999.")).toMatch(/can't find.*specialist/);
  expect(await phone.says(...lines)).toMatch(answer);
});

test("never runs on part of a number", async () => {
  const { phone } = await ringSupport();
  expect(await phone.says("Where is order 1234?", "one two three", "1 2 3 4 5 6")).toMatch(/couldn't get the order/);
  expect(phone.ran).toEqual([]);
});

test.each([
  "I don't need a specialist, where is order 24680?",
  "i dont need a specialist where is order 24680",
  "I don't want to change my address, just tell me when 24680 gets here",
  "Change the address on 24680.|I don't want to change my address, just tell me where my order is",
])("hears the request that follows a refusal in %j", async (script) => {
  const { phone } = await ringSupport();
  expect(await phone.says(...script.split("|"))).toMatch(/washing machine is on its way/);
  expect(phone.ran).toEqual([["get_order_status", { order_number: "24680" }]]);
});

test.each([
  ["No, Suite 21", "400 Market Street, Suite 21, Dayton"],
  ["no, it's Market Road not Street", "400 Market Road, Suite 12, Dayton"],
  ["No, 400 Oak Road", "400 Oak Road, Suite 12, Dayton"],
  ["No, 7 Oak Road, Salem", "7 Oak Road, Salem"],
  ["No, in Salem|400 Market Street, Salem", "400 Market Street, Salem"],
  ["No.|Actually yes, go ahead.", "400 Market Street, Suite 12, Dayton"],
])("writes a whole address after %j", async (script, address) => {
  const { phone, store } = await ringSupport();
  await phone.says("Change the address on 24680.", "400 Market Street, Suite 12, Dayton", ...script.split("|"), "Yes.");
  expect(store.peek("24680")?.address).toBe(address);
  expect(phone.answers.join(" ")).not.toMatch(/to Salem/);
});

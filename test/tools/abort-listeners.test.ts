import { expect, test } from "@jest/globals";
import { ask, book, clock, dial, diary, never, slowRead, use } from "../scenarios/helpers.js";

function careless(_args: unknown, { signal }: any) {
  const fail = (how: string) => () => {
    throw new Error(how);
  };
  const removed = fail("removed");
  signal.addEventListener("abort", fail("thrown"));
  signal.addEventListener("abort", () => Promise.reject(new Error("rejected")));
  signal.addEventListener("abort", removed);
  signal.removeEventListener("abort", removed);
  return never();
}

test.each([
  ["a read", () => slowRead(0, { result: careless }), use("look")],
  ["a write", () => diary(0, { result: careless }), book("Tuesday")],
  ["reconcile", () => diary(Infinity, { reconcile: careless }), book("Tuesday")],
  ["onDone", () => diary(0, { onDone: careless }), book("Tuesday")],
])("an abort listener that fails in %s is logged", async (_name, make, step) => {
  const call = await dial({ tools: [make().tool], idleSecs: 600 }, [step, "Fine."]);
  for (const words of ["see to it please", "yes"]) await ask(call, words);
  await clock.advance(120_000);
  expect(new Set(call.errors.filter((error) => error.includes("abort listener")))).toEqual(
    new Set(["An abort listener: thrown", "An abort listener: rejected"]),
  );
});

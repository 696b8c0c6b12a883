import { expect, test } from "@jest/globals";
import { check } from "./check.js";

test.each([
  ["working", false],
  ["failing", true],
])(
  "random calls with %s services keep every promise",
  async (_name, faults) => {
    const { failures, tally } = await check({ runs: 220, seed: 1, faults });
    expect(failures).toEqual([]);
    expect(tally.writes).toBeGreaterThan(30);
    expect(tally.lateWrites).toBeGreaterThan(0);
    expect([tally.cards > 10, tally.crashes > 0]).toEqual([true, faults]);
    expect(tally.bargeIns).toBeGreaterThan(20);
  },
  300_000,
);

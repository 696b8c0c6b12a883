import { expect, test } from "@jest/globals";
import { check } from "./check.js";

test.each([
  ["working", false],
  ["failing", true],
])(
  "random calls with %s services keep every promise",
  async (_name, faults) => {
    const { failure, tally } = await check({ runs: 150, seed: 1, faults, shrink: false });
    expect(failure).toBeUndefined();
    expect(tally.writes).toBeGreaterThan(40);
    expect(tally.lateWrites).toBeGreaterThan(0);
    expect(tally.bargeIns).toBeGreaterThan(20);
  },
  300_000,
);

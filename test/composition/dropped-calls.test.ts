import { expect, test } from "@jest/globals";
import { FrameDirection, FrameProcessor, FunctionCallsStartedFrame, ToolRunnerProcessor } from "holdline";
import { ask, book, clock, dial, diary, phrases, SLOT, slowRead, use } from "../scenarios/helpers.js";

/** Keeps the first batch that `test` picks from the runner, for good or for `ms`. */
function keeping(test: (frame: FunctionCallsStartedFrame) => unknown, ms?: number) {
  class Keeper extends FrameProcessor {
    #kept = false;
    override processFrame(frame, direction) {
      const batch = frame instanceof FunctionCallsStartedFrame && direction === FrameDirection.DOWNSTREAM;
      if (this.#kept || !batch || !test(frame)) return this.pushFrame(frame, direction);
      this.#kept = true;
      if (ms) clock.after(ms, () => this.pushFrame(frame));
    }
  }
  return (standard) => standard.flatMap((each) => (each instanceof ToolRunnerProcessor ? [new Keeper(), each] : each));
}

test("a tool call that a processor drops fails aloud, and the next one works", async () => {
  const look = slowRead(0);
  const call = await dial({ tools: [look.tool], processors: keeping(() => true) }, () => use("look"));
  expect(await ask(call, "any slot")).toBe(phrases.failure);
  expect(call.errors).toEqual([expect.stringContaining("a processor dropped")]);
  expect(await ask(call, "try again")).toBe(SLOT);
});

test.each([undefined, 15_000])("an agreed write kept for %s ms is told as not done, and never runs", async (ms) => {
  const backend = diary();
  const processors = keeping((frame) => frame.functionCalls[0].consentedId, ms);
  const call = await dial({ tools: [backend.tool], processors }, [book("Tuesday")]);
  await ask(call, "book me in");
  expect(await ask(call, "yes")).toBe(phrases.notDone);
  expect([await clock.advance(10_000).then(() => call.listen()), backend.runs]).toEqual(["", []]);
});

test("one that is kept for a while runs", async () => {
  const call = await dial({ tools: [slowRead(4000).tool], processors: keeping(() => true, 8000) }, [use("look")]);
  expect([await ask(call, "any slot"), call.errors]).toEqual([SLOT, []]);
});

test("so does one that an async processor works on for longer, within its own deadline", async () => {
  class Approver extends FrameProcessor {
    override frameTimeoutSecs = 30;
    override processFrame(frame, direction) {
      if (!(frame instanceof FunctionCallsStartedFrame)) return this.pushFrame(frame, direction);
      return clock.sleep(20_000).then(() => this.pushFrame(frame, direction));
    }
  }
  const processors = (all) =>
    all.flatMap((each) => (each instanceof ToolRunnerProcessor ? [new Approver(), each] : each));
  const call = await dial({ tools: [slowRead(0).tool], processors }, [use("look")]);
  expect([await ask(call, "any slot"), call.errors]).toEqual([SLOT, []]);
});

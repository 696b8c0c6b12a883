import { expect } from "@jest/globals";
import { FunctionCallCancelFrame, FunctionCallResultFrame, type LlmEvent, type LlmService } from "holdline";
import { toolPicker } from "holdline/local";
import { testCall, type TestCallOptions, VirtualClock } from "holdline/testing";

export const picker = toolPicker();

/** Wednesday, March 3, 2027, at seven in the morning of whatever time zone this is. */
export const now = new Date(2027, 2, 3, 7);

/** The encoder works in real time, so the call's clock waits for it. */
function pickerOn(clock: VirtualClock): LlmService {
  async function all(stream: AsyncIterable<LlmEvent>) {
    const events: LlmEvent[] = [];
    for await (const event of stream) events.push(event);
    return events;
  }
  return {
    name: picker.name,
    async *stream(request, options) {
      yield* await clock.waitFor(all(picker.stream(request, options)));
    },
  };
}

export type Phone = Awaited<ReturnType<typeof ring>>;

/** A call through the real pipeline, with the picker as its model. It resolves after the greeting. */
export async function ring(bot: Parameters<typeof testCall>[0], options: TestCallOptions = {}) {
  const { clock = new VirtualClock(now) } = options;
  const call = await testCall(bot, { ...options, clock, llm: pickerOn(clock) });
  await call.listen();
  const answers: string[] = [];
  return {
    call,
    /** What the caller heard after each line. */
    answers,
    /** Speaks each line in its turn, or keys one that is "keys 123". Gives the answer to the last. */
    async says(...lines: string[]) {
      for (const line of lines) {
        await (line.startsWith("keys ") ? call.presses(line.slice(5)) : call.says(line));
        answers.push(await call.listen());
        expect({ line, errors: call.errors.filter((error) => error.startsWith("The model")) }).toEqual({
          line,
          errors: [],
        });
        expect({ line, answer: answers.at(-1) }).not.toEqual({ line, answer: "" });
      }
      return answers.at(-1)!;
    },
    /** Each call that got past its read-back, with its arguments. */
    get ran(): [tool: string, args: any][] {
      return call.frames
        .filter((frame) => frame instanceof FunctionCallResultFrame || frame instanceof FunctionCallCancelFrame)
        .filter((frame, at, all) => all.findIndex(({ toolCallId }) => toolCallId === frame.toolCallId) === at)
        .filter(({ result }) => !/awaiting_consent|invalid|refused/.test(result.status))
        .map((frame) => [frame.functionName, frame.arguments]);
    },
  };
}

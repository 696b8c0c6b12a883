import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { saySlots } from "../../bots/clinic/wording.js";
import { checkAvailability } from "../../bots/clinic/tools/check-availability.js";
import { english } from "../../src/speech/english/index.js";
import { definitionsOf } from "../../src/tools/tool.js";
import { startClinic } from "./clinic.js";
import { findSpeech } from "./find-speech.js";
import { askForSlots, TRANSPORTS } from "./slow-tool.js";

let clinic;
beforeAll(async () => void (clinic = await startClinic({ latencySecs: 4 })), 600_000);
afterAll(() => clinic?.close());

/** Doctor Lee's first slots from next Monday. */
async function nextWeeksSlots() {
  const monday = new Date();
  monday.setDate(monday.getDate() + ((8 - monday.getDay()) % 7 || 7));
  const from = monday.toLocaleDateString("sv");
  return (await clinic.backend.openings({ physician: "Lee", from, type: "routine" })).slots;
}

/** A starved machine can stretch the 4 s past the tool's 5 s deadline. The bot then says to ask again. */
async function askUntilOffered(transport, triesLeft = 2) {
  const heard = await askForSlots(transport, clinic.url);
  return /slow right now/i.test(heard.text) && triesLeft > 0 ? askUntilOffered(transport, triesLeft - 1) : heard;
}

test.each(TRANSPORTS)(
  "%s: a spoken request to a backend that takes 4 s gets a filler, and then the real slots",
  async (transport) => {
    const slots = nextWeeksSlots();
    const { text, audio } = await askUntilOffered(transport);
    expect(text).toMatch(/Monday.*which would you like/i);

    const offerAt = await findSpeech(audio, saySlots(await slots));
    expect({ text, offerAt }).toEqual({ text, offerAt: expect.any(Number) });
    const others = (await slots).map((slot) => ({ ...slot, time: slot.time.replace("11:", "10:") }));
    expect(await findSpeech(audio, saySlots(others))).toBeUndefined();

    // Where recognition is slow, the neutral lines come before the tool is known.
    const [{ filler }] = definitionsOf([checkAvailability(clinic.backend)]).values();
    const fillersAt = await Promise.all(
      [filler, english.phrases.neutral].flat().map((line) => findSpeech(audio, line)),
    );
    expect(Math.min(...fillersAt.filter((at) => at !== undefined))).toBeLessThan(offerAt);
  },
  600_000,
);

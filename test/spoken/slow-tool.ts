import { Caller, type Heard } from "./caller.js";
import { browserPhone, twilioPhone } from "./phones.js";

/** It has open slots whatever today is. */
export const REQUEST = "Is Doctor Lee free next week?";

export const TRANSPORTS = ["Chromium", "Twilio"] as const;

/** One call with one spoken request. Gives all that the caller then hears, up to the offer or an apology. */
export async function askForSlots(transport: (typeof TRANSPORTS)[number], url: string): Promise<Heard> {
  const phone = await (transport === "Chromium" ? browserPhone(url, REQUEST) : twilioPhone(url));
  try {
    const caller = new Caller(phone);
    if (transport === "Twilio") await caller.hear(/help/i);
    await caller.say(REQUEST);
    return await caller.hear(/would you like|front desk/i);
  } finally {
    await phone.hangUp();
  }
}

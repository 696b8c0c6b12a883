import { notFound } from "holdline";
import { sayDigits } from "holdline/speech";
import { z } from "zod";

/** The pattern lets a caller say the number digit by digit, or key it. */
export const orderNumber = z
  .string()
  .regex(/^\d{5}$/)
  .meta({ ask: "What is your five digit order number?" });

// Every lookup that fails ends in the offer of a specialist.
export const lookupErrors = {
  timeout: "Our order system is slow right now. Would you like a specialist?",
  failure: "I can't reach our order system. Would you like a specialist?",
};

export function noSuchOrder(number: string): Error {
  return notFound(`I can't find order ${sayDigits(number)}. Give me the number again, or would you like a specialist?`);
}

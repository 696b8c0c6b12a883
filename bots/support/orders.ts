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
  timeout: "Our order system is slow right now. Try again, or say specialist to reach a person.",
  failure: "I can't reach our order system. Try again, or say specialist to reach a person.",
};

export function noSuchOrder(number: string): Error {
  return notFound(`I can't find order ${sayDigits(number)}. Try again, or say specialist to reach a person.`);
}

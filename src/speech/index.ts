export { classifyConsent } from "./english/consent.js";
export { splitSentences } from "./english/sentences.js";
export { sayDate, sayDigits, sayTime, toSpoken } from "./english/spoken.js";

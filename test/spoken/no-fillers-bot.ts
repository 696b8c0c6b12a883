import { defineBot, FillerProcessor } from "holdline";
import clinic from "../../bots/clinic/bot.js";

/** The baseline of bench/quiet.mjs. */
export default defineBot({
  ...clinic,
  processors: (standard) => standard.filter((processor) => !(processor instanceof FillerProcessor)),
});

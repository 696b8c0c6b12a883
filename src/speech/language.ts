/** Every sentence that the runtime says by itself. Lists rotate, so give each at least two lines. */
export interface Phrases {
  /** Covers a wait on speech recognition, the model or synthesis. */
  neutral: readonly string[];
  /** Covers a tool that has no `filler` of its own. */
  working: readonly string[];
  /** Covers each later part of the same wait. */
  stillWorking: readonly string[];
  /** Answers "hello?" while a reply is on its way. */
  reassurance: readonly string[];
  /** The defaults of a tool's `errors`. */
  timeout: string;
  failure: string;
  unknown: string;
  /** An `httpTool` got such a status, and has no sentence of its own for it. */
  notFound: string;
  refused: string;
  /** Speech recognition failed. */
  notCaught: string;
  /** The model failed twice, or gave nothing to say. */
  modelFailed: string;
  /** The model went on calling tools past `maxToolSteps`. */
  stuck: string;
  /** The same, for a bot with an `onStuck` hand-off. */
  stuckHandOff: string;
  /** Speech recognition or the model has failed on two turns running. */
  stillFailing: string;
  /** Synthesis failed, so something was left unsaid. */
  speechFailed: string;
  /** The question again, after a read-back that was heard. */
  askAgain: string;
  /** A write gave no clear outcome, and is being reconciled. */
  checking: string;
  /** A write is done, and its own words for that are missing or were not heard. */
  done: string;
  notDone: string;
  /** Leads into a write's outcome when something else has been read back since. */
  aboutEarlier: string;
  /** The journal could not be written, so the write did not run. */
  notRecorded: string;
  /** A write was proposed while an earlier one is running or unknown. */
  stillUnsure: string;
  /** While the bot waits for keys, the caller asked for time. Default: the prompt again, as for the next two. */
  takeYourTime?: string;
  /** They said or typed a number. */
  useKeypad?: string;
  /** They asked whether anyone is there. */
  stillListening?: string;
  idle: string;
  idleGoodbye: string;
  timeUp: string;
  goodbye: string;
  transferring: string;
  transferFailed: string;
}

/** What else is known of the proposal that an answer is to. */
export interface AnswerContext {
  /** The name of the tool that would run. */
  tool?: string | undefined;
  /** Earlier answers that went to the model, which then proposed the very same arguments. */
  earlier?: readonly string[] | undefined;
}

/** What a model's claims are checked against. */
export interface Evidence {
  /** The bot's write tools. */
  tools: readonly { name: string; description: string }[];
  /** This call's writes that are done, oldest first. `words` are the read-back, the arguments and the outcome. */
  done: readonly { tool: string; words: string }[];
  /** This call's reads that succeeded. `words` are what each returned, as a sentence or as JSON. */
  read: readonly { tool: string; words: string }[];
  /** The bot's instructions, which may hold facts about the caller. */
  instructions: string;
}

/** A few words between marks, which are either stressed, as `*really*` is, or a stage direction such as `[laughs]`. */
export interface Aside {
  /** Without the marks. */
  text: string;
  /** The opening mark. */
  mark: "*" | "_" | "[" | "(";
  /** `alone` is between sentences, `break` is after punctuation, and `inside` is among a sentence's words. */
  place: "alone" | "break" | "inside";
}

/** The digits that a text spells from `start` to just before `end`. They are "" for a word that only joins two groups. */
export interface DigitGroup {
  start: number;
  end: number;
  digits: string;
}

/** A payment card's number, a short secret such as a PIN or an expiry date, or an ordinary number. */
export type NumberKind = "card" | "code" | "other";

/** All that the runtime knows of one language. */
export interface Language {
  phrases: Phrases;
  toSpoken(text: string): string;
  splitSentences(text: string): string[];
  /** "yes" affirms, and holds nothing else but courtesy and what `readBack` asked. */
  classifyConsent(text: string, readBack?: string, context?: AnswerContext): "yes" | "no" | "unclear";
  /** Whether an answer is a yes with a remark that corrects nothing. The same proposal then gets the short question. */
  addsToYes?(text: string): boolean;
  /** The question in an answer, as in "yes, what's the address?", or with no yes before it. It is never consent. */
  questionAfterYes(text: string): string | undefined;
  /** True for an answer to a read-back that holds nothing for the model, such as "um". The bot asks again. */
  isPlainlyUnclear(text: string): boolean;
  /** Of those, the ones that get the whole read-back again, such as "say that again". */
  asksToRepeat(text: string): boolean;
  classifyRemark(text: string): "backchannel" | "check-in" | "turn";
  /** Whether words said while the bot takes its leave are only a goodbye or a courtesy, such as "thanks, bye". */
  isParting?(text: string): boolean;
  /** Whether a model's clause holds a number, a day or a denial, which a voice must then say word for word. */
  needsExactWords?(text: string): boolean;
  /** True if more words are likely to come, so that the end of the turn waits longer. */
  soundsUnfinished(text: string): boolean;
  /** The numbers that a text spells in words, in order. Without it, only a secret in numerals is hidden. */
  digitWords?(text: string): DigitGroup[];
  /** The kind of number that a text names last, as "my card number is" or "what is your order number?" do. */
  namesNumber?(text: string): NumberKind | undefined;
  /** What words mean while the bot waits for keys: "hang on", "found it", "cancel", or something for the model. */
  classifyKeypadRemark?(text: string): "wait" | "ready" | "leave" | "other";
  /** Whether a sentence of the bot's asks something. */
  isQuestion(text: string): boolean;
  /** Whether a model's sentence, or the start of one, says that an action was carried out which `evidence` lacks. */
  claimsFalsely?(sentence: string, evidence: Evidence): boolean;
  /** Whether a model's whole reply only promises to look or to act, as "Let me check that" does. */
  onlyPromises?(reply: string): boolean;
  /** Whether an aside is dropped from speech. Default: its words are spoken. */
  isStageDirection?(aside: Aside): boolean;
  /** Whether the first words of a reply are a model's reasoning. The reply then waits for a `</think>`, or its end. */
  soundsLikeReasoning?(opening: string): boolean;
  /** How a read-back says each mark in an argument, such as `#`, and `true` and `false`. Default: TTS gets them as they are. */
  symbolNames?: Readonly<Record<string, string>>;
}

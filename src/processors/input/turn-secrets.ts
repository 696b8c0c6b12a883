import type { CallContext } from "../../pipeline/call-context.js";
import {
  type Frame,
  FunctionCallsStartedFrame,
  SpeechPartFrame,
  type TranscriptionFrame,
} from "../../pipeline/frames/index.js";
import { type Codec, TEXT } from "../../pipeline/outside.js";
import { type Secrets, secretsOf } from "../../pipeline/secrets.js";
import type { Language } from "../../speech/language.js";
import { concealNumbers, PRIVATE } from "../../speech/secrets/conceal.js";
import type { Judged, TurnSetting } from "../../speech/secrets/judge.js";
import { zeroNumbers } from "../../speech/secrets/numbers.js";
import { definitionsOf } from "../../tools/tool.js";
import type { OpenTurn } from "./open-turn.js";

const COUNT: Codec<number> = { encode: (count) => count, decode: Number };

/** Takes the secret numbers out of each of the caller's turns, and tells a recorder what to hold back until then. */
export class TurnSecrets {
  #transcripts: TranscriptionFrame[] = [];
  #lastCalls: FunctionCallsStartedFrame["functionCalls"] = [];
  #setting: TurnSetting = { proposalOpen: false, workingOn: undefined };

  constructor(
    private readonly call: () => CallContext,
    private readonly language: () => Language,
  ) {}

  get #secrets(): Secrets {
    return secretsOf(this.call());
  }

  observe(frame: Frame): void {
    if (frame instanceof FunctionCallsStartedFrame) this.#lastCalls = frame.functionCalls;
    else if (frame instanceof SpeechPartFrame && frame.kind === "speech" && frame.heard) {
      this.#secrets.numbers.heard(frame.heard, frame.heard === frame.text, this.language());
    }
  }

  /** A turn has begun. It has yet to interrupt, so the bot's work is still running. */
  opened(): void {
    const { activity, clock, tools } = this.call();
    const running = this.#lastCalls.filter(({ toolCallId }) => activity.toolCalls.has(toolCallId));
    const about = running.map(
      ({ functionName: name }) => `${name} ${definitionsOf(tools).get(name)?.spec.description}`,
    );
    this.#setting = { proposalOpen: activity.proposalOpen, workingOn: activity.thinking ? about.join(" ") : undefined };
    this.pendingSince(Math.min(this.#secrets.openSince, clock.now()));
  }

  /** The oldest input that has not been judged came then, if there is any. */
  pendingSince(time = Infinity): void {
    this.#secrets.openSince = time;
  }

  transcribed(frame: TranscriptionFrame): void {
    this.#transcripts.push(frame);
  }

  /** Gives the text of a turn that has ended, as the rest of the call may see it, and where a card in it began. */
  judge({ words, keys, inKeypadWait }: OpenTurn, isTurn: boolean): Pick<Judged, "text" | "turnsBack"> {
    const text = textOf(words, keys);
    let turnsBack = 0;
    const [secrets, language] = [this.#secrets, this.language()];
    const transcripts = this.#transcripts.splice(0);
    const look = (): string | undefined => {
      const judged = secrets.numbers.judge(
        inKeypadWait ? concealNumbers(text, language) : text,
        isTurn,
        this.#setting,
        language,
      );
      const secret = judged.text.includes(PRIVATE);
      const zeroed = (): string =>
        textOf(
          words.map((each) => zeroNumbers(each, language)),
          keys.replace(/[^#]/g, "0"),
        );
      secrets.onVerdict?.("turn", secret, judged.mayBeCard && !secret ? { text, zeroed: zeroed() } : undefined);
      turnsBack = judged.turnsBack;
      if (!secret) return undefined;
      for (const frame of transcripts) frame.text = concealNumbers(frame.text, language);
      return judged.text;
    };
    // A replay has only zeros to go by, so it takes the verdict from the recording.
    const { outside } = this.call();
    const shown = outside.read("secret turn", look, TEXT) ?? text;
    return { text: shown, turnsBack: outside.read("card began", () => turnsBack || undefined, COUNT) ?? 0 };
  }
}

function textOf(words: readonly string[], keys: string): string {
  return [...words, ...(keys ? [`DTMF: ${keys}`] : [])].join(" ");
}

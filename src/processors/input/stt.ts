import { SampleBuffer } from "../../audio/sample-buffer.js";
import { withDeadline } from "../../core/deadline.js";
import type { ProcessorSetup } from "../../pipeline/frame-processor.js";
import {
  type Frame,
  type FrameDirection,
  InputAudioRawFrame,
  TranscriptionFrame,
  unjudgedNumbers,
  VADUserStartedSpeakingFrame,
  VADUserStoppedSpeakingFrame,
} from "../../pipeline/frames/index.js";
import { secretsOf } from "../../pipeline/secrets.js";
import { probedStt } from "../../services/probes.js";
import type { SttService } from "../../services/types.js";
import { RequestUsage } from "../../services/usage.js";
import { dictatedIn } from "../../speech/secrets/numbers.js";
import { CallProcessor } from "../call-processor.js";
import { type Attempt, Failover } from "../failover.js";
import { Listener } from "./stt-listener.js";

const LEAD_IN_SECS = 0.35;
const TIMEOUT_SECS = 5;

/**
 * Transcribes each speech segment. Audio ends here. A stream's `finish` just takes the place of the first
 * `transcribe`, so a recording is the same either way, and a replay need not know which it was.
 */
export class STTProcessor extends CallProcessor<{ stt: SttService; fallback?: SttService | undefined }> {
  #failover!: Failover<SttService>;
  /** Chosen as a segment begins, since a stream must get all of its audio or none. */
  #order!: [SttService, SttService];
  readonly #listener = new Listener();
  readonly #audio = new SampleBuffer();
  /** The length of each frame in it, so that the lead-in is cut between frames. */
  #lengths: number[] = [];
  #sampleRate = 0;
  #capturing = false;
  #streaming = false;
  #beganInKeypadWait = false;
  #delivered: Promise<void> = Promise.resolve();

  override setup({ audioInSampleRate }: ProcessorSetup): void {
    const { stt, fallback } = this.options;
    this.#failover = new Failover(this, this.callContext, { primary: stt, fallback, probed: probedStt });
    if (stt.listen) void this.outside.ask("stt stream", () => this.#listener.open(stt, audioInSampleRate));
  }

  override cleanup(): void {
    this.#listener.close();
  }

  override processFrame(frame: Frame, direction: FrameDirection): void {
    if (frame instanceof InputAudioRawFrame) return this.#keep(frame);
    this.pushFrame(frame, direction);
    if (frame instanceof VADUserStartedSpeakingFrame) this.#beginSegment();
    else if (frame instanceof VADUserStoppedSpeakingFrame) this.#endSegment();
  }

  #keep({ audio, sampleRate }: InputAudioRawFrame): void {
    this.#audio.append(audio);
    this.#lengths.push(audio.length);
    this.#sampleRate = sampleRate;
    if (this.#capturing && this.#streaming) this.#listener.send(audio);
    while (!this.#capturing && this.#audio.length - (this.#lengths[0] ?? 0) >= LEAD_IN_SECS * sampleRate) {
      this.#audio.drop(this.#lengths.shift() ?? 0);
    }
  }

  #beginSegment(): void {
    if (this.#capturing) return;
    this.#capturing = true;
    this.#beganInKeypadWait = this.activity.waitingForKeys;
    this.#order = this.#failover.order();
    this.#streaming = this.#order[0] === this.options.stt && this.#order[0].listen !== undefined;
    if (this.#streaming) this.#listener.send(this.#audio.copy());
  }

  #endSegment(): void {
    this.#beginSegment();
    const transcribed = this.#transcribe({ samples: this.#audio.take(), sampleRate: this.#sampleRate });
    this.#lengths = [];
    this.#capturing = false;
    this.#delivered = Promise.all([transcribed, this.#delivered]).then(([frame]) =>
      this.atomically(() => this.pushFrame(frame)),
    );
  }

  async #transcribe(audio: { samples: Int16Array; sampleRate: number }): Promise<TranscriptionFrame> {
    const { clock, outside, monitor } = this.callContext;
    const inKeypadWait = this.#beganInKeypadWait || this.activity.waitingForKeys;
    let streamed = this.#streaming;
    let text: string | undefined;
    const ask = async ({ service: stt, signal: unwanted, answered }: Attempt<SttService>): Promise<void> => {
      const usage = new RequestUsage(monitor, "stt", stt.name);
      const fromStream = streamed;
      streamed = false;
      const hear = async (signal: AbortSignal): Promise<string> => {
        const options = { signal, onUsage: usage.onUsage };
        const words = await ((fromStream ? this.#listener.finish(options) : undefined) ??
          stt.transcribe(audio, options));
        usage.count("listenedSecs", audio.samples.length / audio.sampleRate);
        // Here, since a recording keeps what this returns.
        return secretsOf(this.callContext).admit(words, inKeypadWait, this.language);
      };
      const deadline = { clock, secs: stt.timeoutSecs ?? TIMEOUT_SECS, what: "It", signals: [unwanted] };
      const words = await withDeadline(deadline, ({ signal }) => outside.ask("stt", () => hear(signal)));
      text ??= words.trim();
      answered();
    };
    const failed = !(await this.#failover.run(this.signal, ask, this.#order));
    const frame = new TranscriptionFrame(failed ? "" : (text ?? ""), { failed });
    if (dictatedIn(frame.text, this.language).length > 0) unjudgedNumbers.add(frame);
    return frame;
  }
}

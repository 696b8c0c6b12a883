import { z } from "zod";
import { decodeMulaw, encodeMulaw } from "../../audio/mulaw.js";
import { Slab } from "../../audio/slab.js";
import { InputAudioRawFrame, InputDTMFFrame } from "../../pipeline/frames/index.js";
import type { CallIdentity } from "../../core/call.js";
import { CloseCode, ProtocolError, type TransportConnection } from "../../call/connection.js";
import { parseJson, parseShape } from "../../server/messages.js";
import type { CallSocket } from "../../server/transport.js";
import type { TwilioOptions } from "./options.js";
import { updateCall } from "./rest.js";
import { dialTwiml } from "./twiml.js";

const SAMPLE_RATE = 8000;
const Sid = z.string().regex(/^[\w-]{1,64}$/);
const Start = z.object({
  streamSid: Sid,
  callSid: Sid.optional(),
  accountSid: Sid.optional(),
  customParameters: z.record(z.string(), z.string()).nullish(),
  mediaFormat: z
    .object({ encoding: z.literal("audio/x-mulaw"), sampleRate: z.literal(SAMPLE_RATE), channels: z.literal(1) })
    .optional(),
});
const Dtmf = z.object({ digit: z.string().regex(/^[\d*#A-D]$/) });
const Mark = z.object({ name: z.string() });

export type StreamStart = z.infer<typeof Start>;

export type Identified = CallIdentity | Promise<CallIdentity>;

interface TwilioMessage {
  event?: unknown;
  streamSid?: unknown;
  start?: object;
  media?: { payload?: unknown; track?: unknown };
  dtmf?: unknown;
  mark?: unknown;
}

/** A Twilio media stream. */
export class TwilioConnection implements TransportConnection {
  readonly audioInSampleRate = SAMPLE_RATE;
  readonly audioOutSampleRate = SAMPLE_RATE;
  identity!: CallIdentity;
  #start: StreamStart | undefined;
  readonly #marks = new Map<string, () => void>();
  readonly #slab = new Slab();
  #lastMark = 0;

  constructor(
    private readonly socket: CallSocket,
    private readonly account: TwilioOptions,
    /** Throws a `ProtocolError`, or rejects with one, to refuse the stream. */
    private readonly identify: (start: StreamStart) => Identified,
  ) {
    socket.onMessage((data) => this.#onMessage((parseJson(data.toString()) ?? {}) as TwilioMessage));
  }

  play(samples: Int16Array): void {
    this.#send("media", { media: { payload: encodeMulaw(samples).toString("base64") } });
  }

  clear(): void {
    this.#send("clear");
  }

  mark(onPlayed: () => void): void {
    const name = String(++this.#lastMark);
    this.#marks.set(name, onPlayed);
    this.#send("mark", { mark: { name } });
  }

  async hangUp(signal: AbortSignal): Promise<void> {
    if (this.account.authToken) await this.#update({ Status: "completed" }, signal);
  }

  async transfer(to: string, signal: AbortSignal): Promise<void> {
    if (!this.account.authToken) throw new Error("It needs Twilio's REST API. Set TWILIO_AUTH_TOKEN.");
    await this.#update({ Twiml: dialTwiml(to) }, signal);
  }

  #update(fields: Record<string, string>, signal: AbortSignal): Promise<void> {
    const accountSid = this.account.accountSid ?? this.#start?.accountSid;
    return updateCall({ ...this.account, accountSid }, this.identity.id, fields, signal);
  }

  #send(event: string, body?: object): void {
    this.socket.send(JSON.stringify({ event, streamSid: this.#start?.streamSid, ...body }));
  }

  #onMessage(message: TwilioMessage): void | Promise<void> {
    const { event } = message;
    if (typeof event !== "string") throw new ProtocolError("A Twilio message has no event");
    if (event === "start") return this.#onStart(message);
    if (event === "stop") return this.socket.close(CloseCode.normal, "The caller hung up");
    // Twilio may add events, so unknown ones are let by.
    if (event !== "media" && event !== "dtmf" && event !== "mark") return;
    if (!this.#start) throw new ProtocolError(`The ${event} event came before start`);
    if (event === "media") return this.#onMedia(message.media);
    if (event === "dtmf") return this.socket.deliver(new InputDTMFFrame(parseShape(Dtmf, message.dtmf, event).digit));
    const { name } = parseShape(Mark, message.mark, event);
    this.#marks.get(name)?.();
    this.#marks.delete(name);
  }

  #onStart({ start, streamSid }: TwilioMessage): void | Promise<void> {
    if (this.#start) throw new ProtocolError("The stream has already started");
    this.#start = parseShape(Start, start && { streamSid, ...start }, "start");
    const begin = (identity: CallIdentity): void => {
      this.identity = identity;
      this.socket.start(this);
    };
    const identified = this.identify(this.#start);
    return identified instanceof Promise ? identified.then(begin) : begin(identified);
  }

  /** By hand, not zod: there are 50 of these a second in every call. */
  #onMedia(media: TwilioMessage["media"]): void {
    const payload = media?.payload;
    const bytes = typeof payload === "string" && Buffer.from(payload, "base64");
    // The decoder skips what is not base64, which leaves it short.
    if (!bytes || bytes.length !== Buffer.byteLength(payload, "base64"))
      throw new ProtocolError("A media payload is not base64");
    if (media?.track === "outbound") return;
    const audio = decodeMulaw(bytes, this.#slab.take(bytes.length));
    this.socket.deliver(new InputAudioRawFrame({ audio, sampleRate: SAMPLE_RATE }));
  }
}

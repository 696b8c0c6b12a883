import type { Duplex } from "node:stream";
// Not the call's clock: reading is a matter of the real event loop.
import { setTimeout } from "node:timers";
import { type ServerOptions, WebSocket } from "ws";
import { z } from "zod";
import type { Clock, Timer } from "../core/clock.js";
import {
  type Frame,
  InputAudioRawFrame,
  InputDTMFFrame,
  InputTextRawFrame,
  LLMMessagesAppendFrame,
} from "../pipeline/frames/index.js";
import { tickerOf } from "../core/tick.js";
import { checkOptions, option } from "../core/options.js";
import { TokenBucket } from "./token-bucket.js";
import { CloseCode, type Connection, ProtocolError, type TransportConnection } from "../call/connection.js";
import type { CallSocket, SocketHandler } from "./transport.js";

const MAX_MESSAGE_BYTES = 256 * 1024;
const HANDSHAKE_SECS = 10;
const CLOSE_WAIT_MS = 2000;
const MAX_UNREAD_BYTES = 2 * 1024 * 1024;
const MAX_EARLY_BYTES = 4 * 1024 * 1024;
const MESSAGES_PER_SEC = 500;
const MESSAGE_BURST = 5000;
const BYTES_PER_SEC = 512 * 1024;
const BYTE_BURST = 8 * 1024 * 1024;
/** Every call shares the VAD. The burst lets a line catch up after a stall. */
const AUDIO_SPEED = 2;
const AUDIO_BURST_SECS = 30;
/** Each may cost a model request. */
const TYPED_FRAMES = [InputTextRawFrame, InputDTMFFrame, LLMMessagesAppendFrame];
const TYPED_PER_SEC = 5;
const TYPED_BURST = 300;
/** Live audio comes in far smaller reads. */
const BACKLOG_BYTES = 16 * 1024;
const BACKLOG_BYTES_PER_MS = 4096;

const FRAME_FAULTS: Record<number, string> = {
  [CloseCode.brokenFrame]: "A WebSocket frame is malformed",
  [CloseCode.malformed]: "A text message is not UTF-8",
  [CloseCode.refused]: "A message has too many fragments",
  [CloseCode.tooBig]: `A message is over the limit of ${MAX_MESSAGE_BYTES} bytes`,
};

const RATE = "must be a whole number of Hz, from 8000 to 48000";
const CONNECTION_SHAPE = {
  identity: z.object({ id: option.text, params: option.object }, "must be { id, from, to, params }"),
  audioInSampleRate: z.literal([8000, 16_000], "must be 8000 or 16000"),
  audioOutSampleRate: z.int(RATE).min(8000, RATE).max(48_000, RATE),
  play: option.callback,
  clear: option.callback,
};

/** ws closes on a bad frame by itself, with a code but no reason. */
class ExplainingSocket extends WebSocket {
  override close(code?: number, reason: string | Buffer | undefined = code ? FRAME_FAULTS[code] : undefined): void {
    super.close(code, reason);
  }
}

export const SOCKET_OPTIONS: ServerOptions = { maxPayload: MAX_MESSAGE_BYTES, WebSocket: ExplainingSocket };

/**
 * Node reads up to 2 MiB from one socket before it runs a timer, and parsing that much can take a second.
 * So a backlog is read a piece at a time, and other calls are served between.
 */
export function paceBacklog(ws: WebSocket, stream: Duplex): void {
  stream.on("data", ({ length }: Buffer) => {
    if (length < BACKLOG_BYTES || ws.readyState !== WebSocket.OPEN) return;
    ws.pause();
    setTimeout(() => ws.resume(), length / BACKLOG_BYTES_PER_MS);
  });
}

/** The `CallSocket` that every transport gets. */
export class LimitedSocket implements CallSocket {
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly #early: Frame[] = [];
  #earlyBytes = 0;
  #onFrame: ((frame: Frame) => void) | undefined;
  #onStart: ((connection: TransportConnection) => void) | undefined;
  #timer: Timer;
  readonly #messages = new TokenBucket(MESSAGES_PER_SEC, MESSAGE_BURST, `Over ${MESSAGES_PER_SEC} messages a second`);
  readonly #bytes = new TokenBucket(BYTES_PER_SEC, BYTE_BURST, `Over ${BYTES_PER_SEC} bytes a second`);
  readonly #audio = new TokenBucket(AUDIO_SPEED, AUDIO_BURST_SECS, `Audio came at over ${AUDIO_SPEED} times real time`);
  readonly #typed = new TokenBucket(TYPED_PER_SEC, TYPED_BURST, `Over ${TYPED_PER_SEC} texts or keys a second`);
  #messageAt = 0;
  /** The pings that await their pong, oldest first. */
  readonly #pings: { id: string; onPong: () => void }[] = [];
  #lastPing = 0;
  /** The same as `closed.aborted`, which is too slow to read for each message. */
  #isClosed = false;

  constructor(
    private readonly ws: WebSocket,
    private readonly clock: Clock,
  ) {
    this.closed.addEventListener("abort", () => (this.#isClosed = true));
    this.#timer = clock.after(HANDSHAKE_SECS * 1000, () =>
      this.#fail(new ProtocolError(`The call did not start within ${HANDSHAKE_SECS} s`, CloseCode.refused)),
    );
    // ws has sent its own close by now, for a broken frame or one over the limit.
    ws.on("error", (error) => this.#fail(new ProtocolError(error.message)));
    const onPing = this.#guarded((data: Buffer) => this.#admit(data));
    const onPong = this.#guarded((data: Buffer) => this.#onPong(data));
    ws.on("ping", onPing).on("pong", onPong);
    ws.on("close", () => {
      this.#timer.cancel();
      this.#closing.abort();
    });
  }

  /** Hands this socket to a transport. `onCall` gets the call that the transport starts on it. */
  serve(transport: string, handler: SocketHandler, onCall: (connection: Connection) => void): void {
    this.#onStart = (line) => {
      const listen: Connection["listen"] = (onFrame) => {
        this.#onFrame = onFrame;
        for (const frame of this.#early.splice(0)) onFrame(frame);
      };
      const close: Connection["close"] = (code, reason) => {
        this.#guarded(() => line.beforeClose?.(code, reason))();
        this.close(code, reason);
      };
      onCall(Object.assign(line, { transport, closed: this.closed, listen, close }));
    };
    this.#guarded(handler)(this);
  }

  onMessage(handle: (data: Buffer, isBinary: boolean) => unknown): void {
    const ticker = tickerOf(this.clock);
    const onMessage = this.#guarded((data: Buffer, isBinary: boolean) => {
      this.#admit(data);
      return handle(data, isBinary);
    });
    this.ws.on("message", (data: Buffer, isBinary) => {
      onMessage(data, isBinary);
      ticker.catchUp(this.#messageAt);
    });
  }

  start(connection: TransportConnection): void {
    const onStart = this.#onStart;
    if (this.#isClosed) return;
    if (!onStart) throw new ProtocolError("The call has already started");
    const required = Object.keys(CONNECTION_SHAPE).map((key) => [key, connection[key as keyof TransportConnection]]);
    checkOptions("socket.start()", CONNECTION_SHAPE, Object.fromEntries(required));
    this.#onStart = undefined;
    this.#timer.cancel();
    onStart(connection);
  }

  deliver(frame: Frame): void {
    // A transport may deliver from a timer, where a throw would reach nobody.
    try {
      this.#deliver(frame);
    } catch (error) {
      this.#fail(error);
    }
  }

  #deliver(frame: Frame): void {
    if (this.#isClosed) return;
    if (frame instanceof InputAudioRawFrame) this.#audio.spend(frame.audio.length / frame.sampleRate, this.#messageAt);
    else if (TYPED_FRAMES.some((type) => frame instanceof type)) this.#typed.spend(1, this.#messageAt);
    if (this.#onFrame) this.#onFrame(frame);
    else this.#early.push(frame);
  }

  send(data: string | Uint8Array): void {
    if (this.#isClosed) return;
    if (this.ws.bufferedAmount <= MAX_UNREAD_BYTES) this.ws.send(data);
    else this.#fail(new ProtocolError("The client is not reading its audio", CloseCode.refused));
  }

  ping(onPong: () => void): void {
    if (this.#isClosed) return;
    const id = `holdline ${++this.#lastPing}`;
    this.#pings.push({ id, onPong });
    this.ws.ping(id);
  }

  close(code: number, reason: string): void {
    this.#close(code, reason, undefined);
  }

  /** A peer may answer only its latest ping, and may send a pong unasked (RFC 6455, 5.5.3). */
  #onPong(data: Buffer): void {
    this.#admit(data);
    const answered = data.toString();
    const count = this.#pings.findIndex(({ id }) => id === answered) + 1;
    for (const { onPong } of this.#pings.splice(0, count)) onPong();
  }

  #fail(error: unknown): void {
    if (error instanceof ProtocolError) this.#close(error.code, error.message, error);
    else this.#close(CloseCode.serverError, "The server could not handle that message", error);
  }

  /** Wraps a transport's code, so that a throw or a rejection closes this socket and nothing else. */
  #guarded<Args extends unknown[]>(work: (...args: Args) => unknown): (...args: Args) => void {
    return (...args) => {
      try {
        const result = this.#isClosed ? undefined : work(...args);
        if (result instanceof Promise) result.catch((error: unknown) => this.#fail(error));
      } catch (error) {
        this.#fail(error);
      }
    };
  }

  #close(code: number, reason: string, cause: unknown): void {
    if (this.#isClosed) return;
    this.#timer.cancel();
    this.#timer = this.clock.after(CLOSE_WAIT_MS, () => this.ws.terminate());
    // A close reason holds 123 bytes.
    this.ws.close(code, reason.replace(/[^ -~]/g, "?").slice(0, 123));
    this.#closing.abort(cause);
  }

  #admit(data: Buffer): void {
    if (!this.#onFrame && (this.#earlyBytes += data.length) > MAX_EARLY_BYTES) {
      throw new ProtocolError("Too much input before the call began", CloseCode.refused);
    }
    const now = (this.#messageAt = this.clock.now());
    this.#messages.spend(1, now);
    this.#bytes.spend(data.length, now);
  }
}

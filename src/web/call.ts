import {
  type DTMFButton,
  type ErrorData,
  PipecatClient,
  type RTVIEventCallbacks,
  RTVIMessage,
  RTVIMessageType,
} from "@pipecat-ai/client-js";
import { WebSocketTransport } from "@pipecat-ai/websocket-transport";
import { callHeaders } from "./about.js";
import { CallMedia, MICROPHONE_RATE } from "./call-media.js";

const ANSWER_TIMEOUT_SECS = 30;

/** The transport decodes each message asynchronously, so the socket's close can overtake the last of them. */
const LAST_MESSAGES_MS = 100;

export interface CallEvents {
  rtvi: RTVIEventCallbacks;
  onProblem(text: string): void;
  /** Called once. `problem` is absent for a normal end. */
  onEnd(problem?: string): void;
}

/** The stock transport reports every close as a fatal error, with no reason. This one hands the close over. */
class Transport extends WebSocketTransport {
  onClose?: (code: number, reason: string) => void;

  override initializeWebsocket(): ReturnType<WebSocketTransport["initializeWebsocket"]> {
    const socket = super.initializeWebsocket();
    socket.removeAllListeners("close");
    socket.on("close", (code: number, reason: string) => this.onClose?.(code, reason));
    return socket;
  }

  /** The call starts on this message, so a timeline that is to hold the greeting must be asked for before it. */
  override sendReadyMessage(): void {
    this.sendMessage(new RTVIMessage(RTVIMessageType.CLIENT_MESSAGE, { t: "timeline" }));
    super.sendReadyMessage();
  }
}

/** One call on the Pipecat client, from dialling to its end. */
export class Call {
  readonly media = new CallMedia();
  /** True once the bot has answered; false if the call ended first. */
  readonly answered: Promise<boolean>;
  readonly #client: PipecatClient;
  readonly #answerTimer: number;
  #settleAnswered: (answered: boolean) => void = () => {};
  ended = false;

  constructor(private readonly events: CallEvents) {
    this.answered = new Promise((resolve) => (this.#settleAnswered = resolve));
    const transport = new Transport({ mediaManager: this.media, recorderSampleRate: MICROPHONE_RATE });
    transport.onClose = (code, reason) => {
      const problem =
        code === 1000 ? undefined : `The call dropped (${reason || `code ${code}`}). Press Call to try again.`;
      setTimeout(() => this.#end(problem), LAST_MESSAGES_MS);
    };
    this.#client = new PipecatClient({
      transport,
      callbacks: { ...events.rtvi, onError: ({ data }) => this.#onError(data as Partial<ErrorData>) },
    });
    // The client would wait for the bot for ever.
    this.#answerTimer = window.setTimeout(
      () => this.#end(`The bot did not answer in ${ANSWER_TIMEOUT_SECS} s. Check the server's log, then call again.`),
      ANSWER_TIMEOUT_SECS * 1000,
    );
    this.#dial().catch((error: Error) => {
      this.#end(`The call could not start (${error.message}). Check the server, then call again.`);
    });
  }

  async say(text: string): Promise<void> {
    await this.#client.sendText(text);
  }

  press(key: string): void {
    this.#client.sendDTMF(key as DTMFButton);
  }

  hangUp(): void {
    if (this.#client.state === "ready") this.#client.disconnectBot();
    this.media.player.flush();
    this.#end();
  }

  async #dial(): Promise<void> {
    const headers = await callHeaders();
    if (this.ended) return;
    const address = await this.#client.startBot({ endpoint: new URL("start", location.href).href, headers });
    if (this.ended) return;
    await this.#client.connect(address);
    if (this.ended) return this.#client.disconnect();
    clearTimeout(this.#answerTimer);
    this.#settleAnswered(true);
  }

  #onError({ error, fatal }: Partial<ErrorData>): void {
    // A failed start has no `error`; it is reported where dialling rejects.
    if (!error || this.ended) return;
    if (fatal) this.#end(`The call failed: ${error}`);
    else this.events.onProblem(error);
  }

  #end(problem?: string): void {
    if (this.ended) return;
    this.ended = true;
    clearTimeout(this.#answerTimer);
    this.#settleAnswered(false);
    void this.#client.disconnect();
    this.events.onEnd(problem);
  }
}

import type { IncomingMessage, ServerResponse } from "node:http";
import type { TransportConnection } from "../call/connection.js";
import type { Clock } from "../core/clock.js";
import type { Frame } from "../pipeline/frames/index.js";
import type { HttpError } from "./http.js";

/** One way for callers to reach a server: a WebSocket, and any HTTP routes that lead to it. */
export interface Transport {
  /** A label for logs, traces and recordings. Nothing behaves differently by it. */
  name: string;
  /** Its routes and `accept` check who is calling. Default false, which closes it on a public address. */
  guarded?: boolean;
  /** The setting that would guard it, such as "TWILIO_AUTH_TOKEN". Messages name it. Default: `guarded`. */
  guardSetting?: string;
  /** Its sockets come from a phone carrier, each after a webhook, and are not tried again. Default false. */
  carrier?: boolean;
  /** Handlers by method and path, such as "POST /kiosk/start". Each may throw an `HttpError`. Default: none. */
  routes?: Record<string, TransportRoute>;
  /** The paths of its sockets. One that ends in "/*" stands for every path below it. */
  socketPaths: readonly string[];
  /** Throws an `HttpError` to refuse an upgrade, or returns the handler of its socket. It has 5 s. */
  accept(request: IncomingMessage, server: TransportServer): SocketHandler | Promise<SocketHandler>;
}

/** Answers one HTTP request of a transport. */
export type TransportRoute = (
  request: IncomingMessage,
  response: ServerResponse,
  server: TransportServer,
) => void | Promise<void>;

/** Takes over a socket that has just opened. */
export type SocketHandler = (socket: CallSocket) => void;

/** Why a server takes no new call. */
export type Busy = "draining" | "full" | "lagging";

/** What a transport may ask of the server, about one request. */
export interface TransportServer {
  /** The server's clock. Its `signal` aborts when the server closes. */
  readonly clock: Clock & { readonly signal: AbortSignal };
  /** The address that the client used, such as "https://bot.example.com", with no slash at its end. */
  baseUrl(): string;
  /** The 503 for a new call, if the server is busy. It is counted as a refusal. */
  refusal(): (HttpError & { busy: Busy }) | undefined;
  /** Keeps a place for 10 s for this transport's next socket, also through a drain. */
  reserve(): void;
  /** A new id to sign into a token, so that the token can be used only once. It lasts 5 minutes. */
  ticket(): string;
  /** Uses up a ticket, for every replica. It rejects with an `HttpError` if it was used before, or none can tell. */
  spend(ticket: string): Promise<void>;
  /** Whether the request carries the page's secret, and so may be shown more than a caller is. */
  isOperator(): boolean;
}

/** A caller's WebSocket, with limits on size and rate, a deadline to start, and a close that always ends. */
export interface CallSocket {
  /** Aborts when either side has closed it. */
  readonly closed: AbortSignal;
  /** A handler that throws closes this socket alone: with a `ProtocolError`'s code, or else with 1011. */
  onMessage(handle: (data: Buffer, isBinary: boolean) => unknown): void;
  /** Starts the call, once and within 10 s of opening. */
  start(connection: TransportConnection): void;
  /** Hands the bot the caller's audio, text or keys. If they come too fast, it closes the socket. */
  deliver(frame: Frame): void;
  /** Sends text or bytes. It does nothing once the socket has closed. */
  send(data: string | Uint8Array): void;
  /** Calls back once the peer has received all that was sent before: it sends a WebSocket ping, and awaits the pong. */
  ping(onPong: () => void): void;
  /** Closes the socket, which ends its call as a hang-up. */
  close(code: number, reason: string): void;
}

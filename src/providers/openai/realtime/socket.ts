import type { RealtimeClientEvent, SessionUpdateEvent } from "openai/resources/realtime/realtime";
import { Dropped } from "../../hosted/failure.js";
import { HostedSocket } from "../../hosted/socket.js";
import type { Connection } from "../client/connection.js";
import { errorOf, readEvent, type ServerEvent } from "./events.js";

const OPEN_SECS = 10;
/** A router may forget a quiet connection, and tell neither end. */
const QUIET_SECS = 30;
/** OpenAI ends a session after 60 minutes, and Azure after 30. */
const MAX_AGE_MS = 25 * 60_000;

/** The only PCM that the Realtime API takes and gives: 16-bit little-endian mono. */
export const PCM = { type: "audio/pcm", rate: 24_000 } as const;

/** What a Realtime session is opened with. */
export interface SessionSettings {
  connection: Connection;
  query: Record<string, string>;
  session: SessionUpdateEvent["session"];
}

/** What a session tells its owner. */
export interface SessionEvents {
  /** The server has taken the settings. */
  onReady?(): void;
  /** The session still works, but is near its maximum age. */
  onOld?(): void;
  /** The socket is closed by then, and nothing follows. */
  onLost?(error: Error): void;
}

/** One Realtime session on one WebSocket. By itself it only opens, and drops the session's events. */
export class RealtimeSocket extends HostedSocket<ServerEvent> {
  #maxAgeMs = MAX_AGE_MS;

  constructor(
    private readonly settings: SessionSettings,
    private readonly sessionEvents: SessionEvents = {},
  ) {
    const { connection, query } = settings;
    super(connection, connection.socketRequest("/realtime", query), OPEN_SECS);
  }

  override send(event: RealtimeClientEvent): void {
    super.send(event);
  }

  protected onOpen(): void {
    this.send({ type: "session.update", session: this.settings.session });
  }

  protected readonly parse = readEvent;

  protected onEvent(event: ServerEvent): void {
    if (event.type === "error" && event.error.code === "session_expired") this.fail(new Dropped("the session expired"));
    else if (this.ready) this.onSessionEvent(event);
    else if (event.type === "error") this.fail(errorOf(event.error));
    else if (event.type === "session.updated") this.onReady();
    else if (event.type === "session.created") {
      const leftMs = (event.session?.expires_at ?? 0) * 1000 - this.scope.date().getTime();
      // Less than this is more likely a wrong clock, which must not cause a loop of connections.
      if (leftMs > OPEN_SECS * 1000) this.#maxAgeMs = Math.min(MAX_AGE_MS, leftMs * 0.8);
    }
  }

  protected onSessionEvent(_event: ServerEvent): void {}

  protected onReady(): void {
    this.markReady();
    // Spread out, so that sessions which opened together are not all replaced together.
    this.scope.after(this.#maxAgeMs * (1 - Math.random() / 5), () => this.sessionEvents.onOld?.());
    this.watch(QUIET_SECS);
    this.sessionEvents.onReady?.();
  }

  protected onLost(error: Error): void {
    this.sessionEvents.onLost?.(error);
  }
}

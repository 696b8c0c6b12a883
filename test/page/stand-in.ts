import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import protobuf from "protobufjs";
import { type WebSocket, WebSocketServer } from "ws";
import { HttpError, type Routes, sendJson } from "../../src/server/http.js";
import type { PageOptions } from "../../src/server/page/options.js";
import { pageRoutes } from "../../src/server/page/routes.js";

const Frame = protobuf
  .parse(
    `syntax = "proto3";
    message Audio { bytes audio = 3; uint32 sample_rate = 4; uint32 num_channels = 5; }
    message Message { string data = 1; }
    message Frame { oneof frame { Audio audio = 2; Message message = 4; } }`,
  )
  .root.lookupType("Frame");

export type Facts = Parameters<typeof pageRoutes>[1];
export type StandIn = Awaited<ReturnType<typeof startStandIn>>;

/** The page's real routes, beside a bot that answers the handshake and then sends only what a test tells it to. */
export async function startStandIn(options: PageOptions = {}, facts: Partial<Facts> = {}) {
  const routes: Routes = {
    ...pageRoutes(options, { services: undefined, usesChatModel: true, examples: [], secret: "", ...facts }),
    "POST /start": ({ headers }, response) => sendJson(response, 200, { wsUrl: `ws://${headers.host}/ws`, token: "t" }),
  };
  const server = createServer((request, response) => {
    const handle = async () => routes[`${request.method} ${request.url}`](request, response);
    handle().catch((error) =>
      sendJson(response, error instanceof HttpError ? error.status : 500, { info: error.message }),
    );
  });
  const sockets = new WebSocketServer({ server });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const standIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    routes,
    socket: undefined as unknown as WebSocket,
    messages: [] as { type: string; data: any }[],
    audio: [] as { audio: Buffer; sampleRate: number }[],
    send(type: string, data?: unknown) {
      const message = { data: JSON.stringify({ label: "rtvi-ai", type, data }) };
      standIn.socket.send(Frame.encode({ message }).finish());
    },
    play(secs: number) {
      const audio = Buffer.alloc(secs * 24_000 * 2, 8);
      standIn.socket.send(Frame.encode({ audio: { audio, sampleRate: 24_000, numChannels: 1 } }).finish());
    },
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  sockets.on("connection", (socket) => {
    standIn.socket = socket;
    socket.on("message", (bytes: Buffer) => {
      const frame: any = Frame.decode(bytes);
      if (frame.audio) return void standIn.audio.push(frame.audio);
      const { type, data } = JSON.parse(frame.message.data);
      standIn.messages.push({ type, data });
      if (type === "client-ready") standIn.send("bot-ready", { version: "2.1.0" });
    });
  });
  return standIn;
}

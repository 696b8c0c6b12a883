import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { z } from "zod";
import type { Controls } from "../api.js";
import { wallClock } from "./calendar.js";
import { openDatabase } from "./database.js";
import { HttpError, readJson } from "./http.js";
import { Records } from "./records.js";
import { routes } from "./routes.js";

export interface BackendOptions extends Partial<Controls> {
  /** A SQLite file. Default: in memory. */
  db?: string;
  port?: number;
  now?: () => Date;
  /** Lets the process exit while the backend is still listening. */
  unref?: boolean;
}

export interface Backend {
  url: string;
  close(): Promise<void>;
}

/** A stand-in for a clinic's system. It has no authentication, so it listens on loopback only. */
export async function startBackend(options: BackendOptions = {}): Promise<Backend> {
  const { db = ":memory:", port = 0, now = () => new Date(), latencySecs = 0, fault = "none" } = options;
  const database = openDatabase(db, wallClock(now()).date);
  const stopped = new AbortController();
  const table = routes(new Records(database.sql, now), { latencySecs, fault }, stopped.signal);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const route = request.method === "POST" && table.get(request.url ?? "");
    if (!route) throw new HttpError(404, "No such route");
    return route(await readJson(request), response);
  }

  const server = createServer((request, response) => {
    const send = (status: number, body: unknown): unknown =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    answer(request, response).then(
      (body) => send(200, body),
      (error: unknown) => {
        const { status, message } = explain(error);
        send(status, { error: message });
      },
    );
  });
  if (options.unref) server.unref().on("connection", (socket) => socket.unref());
  await once(server.listen(port, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      stopped.abort();
      server.close().closeAllConnections();
      await once(server, "close");
      database.close();
    },
  };
}

function explain(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof z.ZodError) {
    return new HttpError(
      400,
      `Missing or wrong: ${error.issues.map(({ path }) => path.join(".") || "body").join(", ")}`,
    );
  }
  console.error("The clinic's backend failed:", error);
  return new HttpError(500, "The clinic's system failed");
}

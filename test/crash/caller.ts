import { once } from "node:events";
import { WebSocket } from "ws";
import { until } from "./processes.js";

export type Caller = Awaited<ReturnType<typeof dial>>;

/** An RTVI client that types. It hears a sentence once the server has played it to its end. */
export async function dial(url: string, params = {}) {
  const start = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(params) };
  const { wsUrl, token } = await (await fetch(`${url}/start`, start)).json();
  const ws = new WebSocket(`${wsUrl}?token=${encodeURIComponent(token)}`).on("error", () => {});
  const send = (type: string, data = {}) => ws.send(JSON.stringify({ label: "rtvi-ai", type, id: "1", data }));
  const sentences: string[] = [];
  let ready = false;
  let proposal: string | undefined;
  let matched = 0;
  ws.on("message", (json: Buffer) => {
    const { type, data } = JSON.parse(json.toString());
    ready ||= type === "bot-ready";
    if (type === "bot-output" && data.spoken_status === "completed" && !data.filler) {
      sentences.push(data.spoken_progress.accumulated_text);
    } else if (type === "server-message" && data.type === "proposal") proposal = data.state;
  });
  await once(ws, "open");
  send("client-ready");
  await until("bot-ready", () => ready);

  const heard = () => sentences.join(" ");
  const says = (content: string) => send("send-text", { content });
  const waitFor = (what: string, look: () => unknown) => until(() => `${what}. The caller heard: ${heard()}`, look);
  return {
    heard,
    says,
    /** Waits for these words, after those that it last waited for. */
    async hears(words: string) {
      await waitFor(`"${words}"`, () => heard().includes(words, matched));
      matched = heard().indexOf(words, matched) + words.length;
    },
    /** Asks for something, and listens to its read-back. */
    async proposes(request: string) {
      proposal = undefined;
      says(request);
      await waitFor("a read-back", () => proposal === "awaiting");
    },
    async agrees() {
      says("Yes.");
      await waitFor("the yes to be accepted", () => proposal === "accepted" || ws.readyState !== ws.OPEN);
    },
    hangUp: () => ws.close(),
  };
}

/** Dials, asks, and says yes to the read-back. */
export async function agreeTo(url: string, request: string, params = {}) {
  const caller = await dial(url, params);
  await caller.proposes(request);
  await caller.agrees();
  return caller;
}

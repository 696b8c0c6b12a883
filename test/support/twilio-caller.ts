import { randomUUID } from "node:crypto";
import { once } from "node:events";
import twilio from "twilio";
import { WebSocket } from "ws";
import { decodeMulaw, encodeMulaw } from "../../src/audio/mulaw.js";

const FRAME = 160;
const unescape = (text) =>
  text.replace(/&(\w+);/g, (_, name) => ({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" })[name]);

/**
 * Twilio's side of a call, in real time over a real socket: the webhook, then a media stream that sends 20 ms frames,
 * plays what it gets in order, and returns each mark when it is reached or cleared.
 */
export async function twilioCaller(url, { from = "+15550100", to = "+15550199", authToken = "", query = "" } = {}) {
  const [callSid, streamSid] = ["CA", "MZ"].map((prefix) => prefix + randomUUID().replaceAll("-", ""));
  const accountSid = "AC".padEnd(34, "0");
  const signed = (address, fields = {}) =>
    authToken ? { "x-twilio-signature": twilio.getExpectedTwilioSignature(authToken, address, fields) } : {};
  const fields = { AccountSid: accountSid, CallSid: callSid, From: from, To: to };
  const webhook = `${url}/twilio/voice${query}`;
  const response = await fetch(webhook, {
    method: "POST",
    headers: signed(webhook, fields),
    body: new URLSearchParams(fields),
  });
  const twiml = await response.text();
  if (!response.ok) throw new Error(`The webhook answered ${response.status}: ${twiml}`);
  const streamUrl = unescape(/<Stream url="(.*?)"/.exec(twiml)[1]);
  const customParameters = Object.fromEntries(
    [...twiml.matchAll(/<Parameter name="(.*?)" value="(.*?)"/g)].map((match) => match.slice(1).map(unescape)),
  );

  const ws = new WebSocket(streamUrl.replace(/^wss/, "ws"), { headers: signed(streamUrl) });
  let sequence = 0;
  const send = (event, body = {}) =>
    ws.send(JSON.stringify({ event, sequenceNumber: `${++sequence}`, streamSid, ...body }));
  const events = [];
  /** Each chunk of the bot's audio, with the time at which the caller hears it begin. */
  let played = [];
  let playsUntil = 0;
  let marks = [];
  const microphone = [];

  ws.on("message", (data: Buffer) => {
    const message = JSON.parse(data.toString());
    const now = performance.now();
    events.push(message);
    if (message.event === "media") {
      const samples = decodeMulaw(Buffer.from(message.media.payload, "base64"));
      const atMs = Math.max(playsUntil, now);
      played.push({ atMs, samples });
      playsUntil = atMs + samples.length / 8;
    } else if (message.event === "mark") marks.push({ mark: message.mark, atMs: playsUntil });
    else if (message.event === "clear") {
      played = played.filter(({ atMs }) => atMs < now);
      playsUntil = now;
      for (const each of marks) each.atMs = now;
    }
  });
  await once(ws, "open");
  ws.send(JSON.stringify({ event: "connected", protocol: "Call", version: "1.0.0" }));
  const mediaFormat = { encoding: "audio/x-mulaw", sampleRate: 8000, channels: 1 };
  send("start", { start: { accountSid, streamSid, callSid, tracks: ["inbound"], mediaFormat, customParameters } });

  const startedAt = performance.now();
  let chunk = 0;
  const ticker = setInterval(() => {
    const now = performance.now();
    for (; startedAt + (chunk + 1) * 20 <= now; chunk++) {
      const { samples = new Int16Array(FRAME), onSent } = microphone.shift() ?? {};
      const payload = Buffer.from(encodeMulaw(samples)).toString("base64");
      send("media", { media: { track: "inbound", chunk: `${chunk + 1}`, timestamp: `${chunk * 20}`, payload } });
      onSent?.(now);
    }
    for (const { mark, atMs } of marks) if (atMs <= now) send("mark", { mark });
    marks = marks.filter(({ atMs }) => atMs > now);
  }, 10);
  const closed = once(ws, "close").then(([code, reason]) => {
    clearInterval(ticker);
    return { code, reason: String(reason) };
  });

  return {
    ws,
    callSid,
    accountSid,
    twiml,
    events,
    closed,
    played: () => played,
    playsUntil: () => playsUntil,
    /** Sends 8 kHz samples in real time, and gives the time of their end. */
    speak(samples): Promise<number> {
      return new Promise((onSent) => {
        for (let at = 0; at < samples.length; at += FRAME) {
          const frame = new Int16Array(FRAME);
          frame.set(samples.subarray(at, at + FRAME));
          microphone.push({ samples: frame, ...(at + FRAME >= samples.length && { onSent }) });
        }
      });
    },
    press(keys) {
      for (const digit of keys) send("dtmf", { dtmf: { track: "inbound_track", digit } });
    },
    hangUp() {
      send("stop", { stop: { accountSid, callSid } });
      ws.close();
      return closed;
    },
  };
}

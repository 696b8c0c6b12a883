// The leak run's process. It holds the callers and the providers, so that each call can wait until it is in its state.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { answerParent } from "../harness/processes.mjs";
import { CLIENTS } from "./clients.mjs";
import { CHAT, listen, speechPieces, STT, textPieces, toolCallPieces, TTS, TYPES } from "./openai.mjs";
import { FRAME_SAMPLES, VOICE } from "./script.mjs";
import { lineFrames, question } from "./speech.mjs";

const AT_ONCE = 24;
const STATE_WAIT_MS = 10_000;
const TRIES = 3;
const tone = (ms) => Buffer.concat(speechPieces(ms, VOICE.otherPeak));
const TALK = lineFrames(50, question());
const TALK_THEN_QUIET = lineFrames(55, question().subarray(0, 25 * FRAME_SAMPLES));

// A call is known by its number, and in speech by a word, since digits would be spelled out.
const wordFor = (number) => `zed${String(number).replace(/\d/g, (digit) => "abcdefghij"[digit])}`;
const plans = new Map();
/** Emits "PATH WORD" with the response, for each request. */
const requests = new EventEmitter().setMaxListeners(AT_ONCE);
let unanswered = 0;

function provide(path, body, response) {
  unanswered++;
  response.on("close", () => unanswered--);
  const send = (content) => response.writeHead(200, { "content-type": TYPES[path] ?? "application/json" }).end(content);
  if (path === STT) return requests.emit(`${STT} `, response);
  const text = body.toString();
  const word = path === CHAT ? wordFor(/(?:DTMF:|Request) (\d{6})/.exec(text)?.[1]) : /zed[a-j]+/.exec(text)?.[0];
  const { model, speech } = plans.get(word) ?? {};
  requests.emit(`${path} ${word}`, response);
  if (path === CHAT) {
    if (model === "hangs") return;
    if (!model) return send(textPieces(`Here is the news for ${word}.`).join(""));
    return send(toolCallPieces(`call_${word}`, model, model.endsWith("_call") ? {} : { tag: word }).join(""));
  }
  if (path === TTS && speech !== "hangs")
    return send(
      tone(speech === "long" || text.includes("Hello") ? 3000 : Math.max(100, 13 * JSON.parse(text).input.length)),
    );
  // A write outlasts its caller. A read never answers.
  if (path === "/write") return void setTimeout(send, 100, "It is booked.");
  if (path.startsWith("/2010-04-01/")) return send("{}");
}

let uploads = Promise.resolve();

/** Each brings a call to its state, by the word of the server or of a provider, and resolves there. */
const STATES = {
  "before start": async () => {},
  "set-up": async ({ client }) => client.start(),
  greeting: ({ client, heard }) => (client.start(), heard("audio")),
  "caller speaking": async (call) => {
    await STATES.greeting(call);
    call.client.speak(TALK);
    await call.heard("cleared");
  },
  transcription: (call) => {
    // An upload does not say whose it is, so these calls take turns.
    const mine = uploads.then(async () => {
      call.client.start();
      call.client.speak(TALK_THEN_QUIET);
      await once(requests, `${STT} `, { signal: call.signal });
    });
    uploads = mine.catch(() => {});
    return mine;
  },
  model: ({ ask, requested }) => (ask({ model: "hangs" }), requested(CHAT)),
  synthesis: ({ ask, requested }) => (ask({ speech: "hangs" }), requested(TTS)),
  speech: ({ ask, requested, heard }) => (ask({ speech: "long" }), requested(TTS).then(() => heard("audio"))),
  read: ({ ask, requested }) => (ask({ model: "read" }), requested("/read")),
  "read-back": async ({ ask, requested, heard }) => {
    ask({ model: "write", speech: "long" });
    await requested(TTS);
    await heard("audio");
  },
  "awaiting consent": (call) => {
    call.ask({ model: "write" });
    return call.requested(TTS).then(() => call.heard("played"));
  },
  write: async (call) => {
    await STATES["awaiting consent"](call);
    await sleep(50);
    call.client.agree();
    await call.requested("/write");
  },
  malformed: async (call) => {
    await STATES.greeting(call);
    call.client.socket.send("{ not JSON");
    await call.heard("closed");
  },
  "bot hangs up": ({ ask, heard }) => (ask({ model: "end_call" }), heard("closed")),
  transfer: ({ ask, heard, transport }) => {
    ask({ model: "transfer_call" });
    return heard(transport === "twilio" ? "closed" : "told of failure");
  },
};

const WAYS = [
  (client) => (client.sayGoodbye(), client.socket.close()),
  (client) => client.socket.close(),
  (client) => client.socket.terminate(),
  (client) => client.reset(),
];
const KINDS = WAYS.flatMap((leave) =>
  Object.keys(CLIENTS).flatMap((transport) => Object.keys(STATES).map((state) => ({ leave, transport, state }))),
);

let lastNumber = 100_000;

async function makeCall(url, { leave, transport, state }) {
  const [client, number, signal] = [new CLIENTS[transport](), ++lastNumber, AbortSignal.timeout(STATE_WAIT_MS)];
  const word = wordFor(number);
  const ask = (plan) => {
    plans.set(word, plan);
    client.start();
    client.key(number);
  };
  const heard = (event) => once(client, event, { signal });
  const requested = (path) => once(requests, `${path} ${word}`, { signal });
  try {
    await client.dial(url);
    await STATES[state]({ client, transport, signal, ask, heard, requested });
    if (client.socket.readyState === client.socket.CLOSED) return;
    leave(client);
    await heard("closed");
  } finally {
    client.socket?.terminate();
    plans.delete(word);
  }
}

async function run({ url, calls }) {
  const [ended, retried] = [{}, []];
  let next = 0;
  const line = async () => {
    while (next < calls) {
      const kind = KINDS[next++ % KINDS.length];
      for (let tries = 1; ; tries++) {
        const error = await makeCall(url, kind).catch((thrown) => thrown);
        if (!error) break;
        retried.push(`${kind.transport}, ${kind.state}: ${error.cause?.message ?? error.message}`);
        if (tries === TRIES) throw new Error(`A call fell short of its state ${TRIES} times: ${retried.at(-1)}`);
        // A lagging server turns calls away for a while.
        await sleep(2000);
      }
      ended[kind.state] = (ended[kind.state] ?? 0) + 1;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, line));
  return { ended, retried };
}

const mock = await listen(provide);

/** Gives how many of the connections had a request that the server never gave up. */
function dropConnections() {
  const waiting = unanswered;
  mock.server.closeAllConnections();
  return waiting;
}

answerParent({ run, listen: () => mock.url, dropConnections });

import { refused, reply } from "holdline";
import { z } from "zod";
import { bot, browserUrl, openSocket, rtvi, simpleTool, standIns, start, until } from "./helpers.js";

const apiKey = "an-api-key-for-tests";
const secretOf = ({ pageUrl }) => ({ "holdline-page-secret": new URL(pageUrl).hash.replace("#secret=", "") });
const about = async ({ url }, headers = {}) => (await fetch(`${url}/page/about`, { headers })).json() as any;

const parameters = z.object({ note: z.string() });
const tools = [
  simpleTool("plain", { parameters, run: () => ({ staff_note: "RESULT-plain" }) }),
  simpleTool("shared", { parameters, shareResult: true, run: () => ({ total: "RESULT-shared" }) }),
  simpleTool("quiet", { parameters, shareResult: true, run: () => reply("Found.", { silent: { id: "SILENT" } }) }),
  simpleTool("private", { parameters, pii: ["note"], run: () => ({ born: "RESULT-private" }) }),
  simpleTool("broken", { parameters, shareResult: true, run: () => Promise.reject(new Error("THROWN")) }),
  simpleTool("no", { parameters, run: () => Promise.reject(refused("Not today.")) }),
];
const calls = [
  ...tools.map(({ name }) => ({ name, arguments: { note: `ARGUMENT-${name}` } })),
  { name: "MADE-UP", arguments: {} },
];
const serving = (options = {}) => start(bot({ ...standIns({ script: [{ calls }, "Okay."] }), tools }), options);

/** The marked values in all that a client is sent, when it asks for the timeline and every tool is called. */
async function seenBy({ url }, headers = {}) {
  const { wsUrl } = (await (await fetch(`${url}/start`, { method: "POST", headers })).json()) as any;
  const { ws, received } = await openSocket(`${wsUrl}&skip_tts=true`);
  ws.send(rtvi("client-message", { t: "timeline" }));
  ws.send(rtvi("client-ready"));
  ws.send(rtvi("send-text", { content: "Do it all." }));
  const stopped = () => received.filter(({ type }) => type === "llm-function-call-stopped").map(({ data }) => data);
  await until(() => stopped().length === calls.length);
  const marked = JSON.stringify(received).match(/(RESULT|ARGUMENT)-\w+|SILENT|THROWN|MADE-UP|timeline/g);
  return { marked: [...new Set(marked)].sort(), stopped: stopped() };
}

test.each([
  ["no secret", {}, {}],
  ["a wrong secret", {}, { "holdline-page-secret": "0".repeat(32) }],
  ["`insecure`", { insecure: true }, {}],
  ["a token from a backend that has the key", { apiKey }, { authorization: `Bearer ${apiKey}` }],
  ["a bot that waives the secret, and a client that is not the page", { page: { secret: false } }, {}],
])("with %s, a browser gets each tool's status, and only a result that is shared", async (_name, options, headers) => {
  const { marked, stopped } = await seenBy(await serving(options), headers);
  expect(marked).toEqual(["RESULT-shared"]);
  expect(Object.fromEntries(stopped.map(({ function_name, result }) => [function_name, result]))).toEqual({
    plain: { status: "ok" },
    shared: { status: "ok", result: { total: "RESULT-shared" } },
    quiet: { status: "ok", say: "Found." },
    private: { status: "ok" },
    broken: { status: "failed", say: expect.any(String) },
    no: { status: "refused" },
    "(unknown)": { status: "invalid" },
  });
});

test("the page's secret shows arguments, results and the timeline, less what is private", async () => {
  const server = await serving();
  const { marked } = await seenBy(server, secretOf(server));
  expect(marked).toEqual(expect.arrayContaining(["ARGUMENT-plain", "RESULT-plain", "timeline"]));
  expect(marked.join()).not.toMatch(/private|SILENT|THROWN/);
});

test("the page is given its secret, and the services' names, only if it may have them", async () => {
  const [plain, waived, keyed] = [
    await serving(),
    await serving({ page: { secret: false } }),
    await serving({ apiKey }),
  ];
  const given = { secret: expect.stringMatching(/^\w{32}$/), services: expect.any(Object) };
  expect(Object.keys(await about(plain)).join()).not.toMatch(/secret|services/);
  expect(await about(plain, secretOf(plain))).toMatchObject(given);
  expect(await about(waived)).toMatchObject(given);
  expect(await about(keyed, { authorization: `Bearer ${apiKey}` })).toMatchObject(given);
  expect([waived.pageUrl, keyed.pageUrl]).toEqual([`${waived.url}/`, `${keyed.url}/`]);
});

test("replicas share the page's secret, and a server with no page takes none", async () => {
  const secret = "a-secret-for-tests";
  const [first, replica, bare] = [
    await serving({ secret }),
    await serving({ secret }),
    await serving({ secret, page: false }),
  ];
  expect(secretOf(replica)).toEqual(secretOf(first));
  expect(secretOf(await serving())).not.toEqual(secretOf(await serving()));
  expect([bare.pageUrl, (await seenBy(bare, secretOf(first))).marked]).toEqual([undefined, ["RESULT-shared"]]);
});

test("a browser is sent no reasoning, silent id or false claim, and a pii argument only as the words said", async () => {
  const find = simpleTool("find", {
    run: () => reply("One is free.", { silent: { slot_id: "slot_77x" }, runLlm: true }),
  });
  const book = simpleTool("book_table", {
    effect: "write",
    parameters: z.object({ guest: z.string() }),
    pii: ["guest"],
    readBack: () => "Shall I book it?",
    run: () => reply("Booked."),
  });
  const script = [
    { calls: [{ name: "find", arguments: {} }] },
    "<think>REASONING</think>The early one, slot_77x, is by the window. I have booked your table.",
    { calls: [{ name: "book_table", arguments: { guest: "Okafor" } }] },
  ];
  const server = await start(bot({ ...standIns({ script }), tools: [find, book] }));
  const { ws, received } = await openSocket(`${await browserUrl(server.url)}&skip_tts=true`);
  ws.send(rtvi("client-ready"));
  ws.send(rtvi("send-text", { content: "A table, please." }));
  await until(() => received.some(({ data }) => data?.state === "awaiting"));
  const typesWith = (pattern) =>
    new Set(received.filter((each) => pattern.test(JSON.stringify(each))).map(({ type }) => type));
  expect(typesWith(/by the window/)).toContain("bot-llm-text");
  expect(typesWith(/REASONING|slot_77x|have booked/)).toEqual(new Set());
  expect(typesWith(/Okafor/)).toEqual(typesWith(/by the window/));
  expect(JSON.stringify(server.logs)).not.toMatch(/Okafor|have booked/);
});

import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { twilioCaller, VirtualClock } from "holdline/testing";
import { afterTest, bot, browserUrl, openSocket, rtvi, start, until } from "./helpers.js";

// Only ever a setting or a header. Every request goes to the loopback server that the test started.
const publicUrl = "https://bot.example.com";
const apiKey = "an-api-key-for-tests";
const secret = "a-secret-for-tests";
const authToken = "test-auth-token";
const bearer = (key) => ({ authorization: `Bearer ${key}` });

/** Not fetch, which will not set Host. */
async function ask(server, route, headers = {}, body?) {
  const [method, path] = route.split(" ");
  const [response] = await once(request(server.url + path, { method, headers }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
const status = async (server, route, headers = {}) => (await ask(server, route, headers)).status;
const secretOf = ({ pageUrl }) => ({ "holdline-page-secret": pageUrl.split("#secret=")[1] });
const socketUrl = (server, started) => `${server.url}/ws?token=${JSON.parse(started.body).token}`;

async function paramsOf(server, url) {
  const before = server.calls.length;
  (await openSocket(url)).ws.send(rtvi("client-ready"));
  return (await until(() => server.calls[before])).params;
}

function clinicPage() {
  const changes = [];
  const controls = [
    { label: "Speed", choices: ["slow"], get: () => "fast", set: (choice) => void changes.push(choice) },
  ];
  const page = { controls, panels: [{ title: "Texts", items: () => ["Ada, at nine"] }] };
  const use = async (server, headers = {}) => {
    const json = { ...headers, "content-type": "application/json" };
    await ask(server, "POST /page/control", json, '{"label":"Speed","choice":"slow"}');
    const { body } = await ask(server, "GET /page/state", headers);
    return { reads: body.includes("Ada"), changes: changes.splice(0).length > 0 };
  };
  return { page, use };
}
const [ALL, NOTHING] = [true, false].map((may) => ({ reads: may, changes: may }));

describe("on a public address", () => {
  const refusal = {
    name: "SetupError",
    message: expect.stringMatching(/public.*TWILIO_AUTH_TOKEN.*HOLDLINE_API_KEY.*--insecure/),
  };
  const ownServer = () => {
    const http = createServer();
    afterTest(() => http.close().closeAllConnections());
    return http;
  };

  test.each([
    { host: "0.0.0.0" },
    { publicUrl },
    { publicUrl, secret, origins: [publicUrl], page: false, metricsToken: apiKey },
  ])("with only %j it refuses to start", async (options) => {
    await expect(start(bot(), options)).rejects.toMatchObject(refusal);
  });

  test("it refuses the user's own server too", async () => {
    const server = ownServer();
    await once(server.listen(0, "0.0.0.0"), "listening");
    await expect(start(bot(), { server })).rejects.toMatchObject(refusal);
    expect(server.listenerCount("request")).toBe(0);
  });

  test("if that server listens only later, every transport is closed and an error says why", async () => {
    const http = ownServer();
    const server = await start(bot(), { server: http });
    await once(http.listen(0, "0.0.0.0"), "listening");
    expect(server.errors).toEqual([refusal.message]);
    for (const route of ["POST /start", "POST /twilio/voice", "GET /", "GET /metrics"])
      expect(await status(server, route)).toBe(403);
  });

  test("Twilio's token opens only the phone", async () => {
    const { page, use } = clinicPage();
    const server = await start(bot(), { publicUrl, twilio: { authToken }, page, secret });
    for (const route of ["POST /start", "GET /", "GET /page/about", "GET /metrics"])
      expect(await status(server, route)).toBe(403);
    const { search } = new URL(await browserUrl((await start(bot(), { secret })).url));
    await expect(openSocket(`${server.url}/ws${search}`)).rejects.toThrow("403");
    expect(await use(server)).toEqual(NOTHING);
    expect([await status(server, "GET /healthz"), await status(server, "GET /readyz")]).toEqual([200, 200]);
    expect(server.logs[0].msg).toContain("The browser transport is closed");
    await twilioCaller(server.url, { authToken, publicUrl });
    await until(() => server.calls.length);
  });

  test("the key opens only the browser's side", async () => {
    const server = await start(bot(), { publicUrl, apiKey });
    expect(await status(server, "POST /start", bearer(apiKey))).toBe(200);
    expect(await status(server, "GET /metrics", bearer(apiKey))).toBe(403);
    await expect(twilioCaller(server.url)).rejects.toThrow(/403.*TWILIO_AUTH_TOKEN/);
    await expect(openSocket(`${server.url}/twilio/stream`)).rejects.toThrow("403");
  });

  test("`insecure` opens what has no guard, and leaves a guard in force", async () => {
    const { page, use } = clinicPage();
    const server = await start(bot(), { publicUrl, insecure: true, twilio: { authToken }, page });
    const routes = ["POST /start", "GET /metrics", "POST /twilio/voice"];
    expect(await Promise.all(routes.map((route) => status(server, route)))).toEqual([200, 200, 403]);
    expect([await use(server), await use(server, secretOf(server))]).toEqual([NOTHING, ALL]);
  });

  test("whoever passes the hook gets the page, but no controls or panels", async () => {
    const { page, use } = clinicPage();
    const server = await start(bot(), { publicUrl, authenticate: () => true, page });
    expect(JSON.parse((await ask(server, "GET /page/about")).body)).toMatchObject({ controls: [], panels: [] });
    expect(await use(server)).toEqual(NOTHING);
  });
});

describe("keys", () => {
  test("/start needs the key, and its token is good at a replica with the same one", async () => {
    const [server, replica] = [await start(bot(), { apiKey }), await start(bot(), { apiKey })];
    for (const headers of [{}, bearer(`${apiKey}x`), { authorization: apiKey }, { authorization: "Basic Og==" }])
      expect(await status(server, "POST /start", headers)).toBe(401);
    const started = await ask(server, "POST /start", bearer(apiKey), '{"a":1}');
    expect(await paramsOf(replica, socketUrl(replica, started))).toEqual({ a: 1 });
    expect((await ask(server, "GET /metrics")).body).toContain('{reason="unauthorised"} 4');
  });

  test.each(["secret", "apiKey", "metricsToken"])("a short %s is refused, and not quoted", async (name) => {
    const { message } = await start(bot(), { [name]: "changeme" }).catch((error) => error);
    expect(message).toMatch(new RegExp(`${name}.*16 or more`));
    expect(message).not.toContain("changeme");
  });

  test("each cause of a refusal is logged, at most every 10 s and with no key", async () => {
    const clock = new VirtualClock();
    const server = await start(bot(), { apiKey, twilio: { authToken }, clock });
    const knock = async () => {
      await ask(server, "POST /start", bearer("a-key-that-is-wrong"));
      await ask(server, "POST /twilio/voice");
      await expect(openSocket(`${server.url}/twilio/stream`)).rejects.toThrow("403");
    };
    await knock();
    await knock();
    await clock.advance(10_000);
    await knock();
    const lines = ["HOLDLINE_API_KEY", "webhook's X-Twilio", "stream's X-Twilio"].map((cause) => ({
      msg: "call turned away",
      reason: "unauthorised",
      cause: expect.stringContaining(cause),
    }));
    expect(server.logs).toMatchObject([...lines, ...lines]);
    expect(JSON.stringify(server.logs)).not.toContain("a-key-that");
  });

  test("the page asks a browser for the key as a password", async () => {
    const { page, use } = clinicPage();
    const server = await start(bot(), { publicUrl, apiKey, page });
    expect((await ask(server, "GET /")).headers["www-authenticate"]).toMatch(/^Basic /);
    const basic = { authorization: `Basic ${btoa(`anyone:${apiKey}`)}` };
    expect([await use(server), await use(server, basic)]).toEqual([NOTHING, ALL]);
    expect(await status(server, "POST /start", basic)).toBe(200);
  });

  test("/metrics needs its token", async () => {
    const server = await start(bot(), { publicUrl, apiKey, metricsToken: "a-token-for-metrics" });
    const keys = [{}, bearer(apiKey), bearer("a-token-for-metrics")];
    expect(await Promise.all(keys.map((headers) => status(server, "GET /metrics", headers)))).toEqual([401, 401, 200]);
  });
});

describe("authenticate()", () => {
  test("what it returns is all of call.params", async () => {
    const authenticate = async ({ request: { headers }, params }) =>
      headers.cookie === "session=1" && { user: "ada", topic: params.topic };
    const server = await start(bot(), { authenticate });
    const body = '{"user":"root","staff":true,"topic":"bills"}';
    expect((await ask(server, "POST /start", {}, body)).status).toBe(401);
    const started = await ask(server, "POST /start", { cookie: "session=1" }, body);
    expect(await paramsOf(server, socketUrl(server, started))).toEqual({ user: "ada", topic: "bills" });
  });

  test("beside it the key is still needed, and signs no token", async () => {
    const [server, keyOnly] = [
      await start(bot(), { apiKey, authenticate: () => true }),
      await start(bot(), { apiKey }),
    ];
    expect(await status(server, "POST /start")).toBe(401);
    await expect(openSocket(socketUrl(server, await ask(keyOnly, "POST /start", bearer(apiKey))))).rejects.toThrow(
      "401",
    );
  });

  test.each([
    ["returns nothing", () => {}, 401, []],
    ["throws", () => Promise.reject(new Error("db password wrong")), 500, ["db password"]],
    ["returns a string", () => "no", 500, ["must return"]],
    ["returns a Response", () => new Response("", { status: 401 }), 500, ["must return"]],
    ["returns too much", () => ({ a: "x".repeat(5000) }), 500, ["over 5000 bytes"]],
  ])("one that %s lets nobody in", async (_name, authenticate, code, logged) => {
    const server = await start(bot(), { authenticate });
    const { status: got, body } = await ask(server, "POST /start");
    expect([got, /token|password/.test(body)]).toEqual([code, false]);
    expect(server.errors).toEqual(logged.map((part) => expect.stringContaining(part)));
  });

  test("it has 5 s", async () => {
    const clock = new VirtualClock();
    let given;
    const server = await start(bot(), { clock, authenticate: ({ signal }) => new Promise(() => (given = signal)) });
    const answer = status(server, "POST /start");
    await until(() => given);
    await clock.advance(5000);
    expect([await answer, given.aborted]).toEqual([503, true]);
    expect(server.errors).toEqual([expect.stringContaining("authenticate() took more than 5 s")]);
  });
});

describe("origins", () => {
  const rebound = { host: "rebound.example:7860", origin: "http://rebound.example:7860" };

  test.each([
    ["no Origin", {}, true],
    ["the server's own page", { host: "localhost:7860", origin: "http://localhost:7860" }, true],
    ["its page by IP address", { host: "[::1]:7860", origin: "http://[::1]:7860" }, true],
    ["a listed site", { origin: "https://app.example.com" }, true],
    ["another site", { origin: "https://other.example" }, false],
    ["another port", { host: "localhost:7860", origin: "http://localhost:3000" }, false],
    ["a sandboxed frame", { origin: "null" }, false],
    ["a file", { origin: "file://" }, false],
    ["a rebound name", rebound, false],
    ["a rebound name that claims a proxy", { ...rebound, "x-forwarded-proto": "https" }, false],
  ])("%s, at /start, the webhook and both sockets", async (_name, headers, allowed) => {
    const server = await start(bot(), { origins: ["https://app.example.com"] });
    const opens = (url) =>
      openSocket(url, { headers }).then(
        () => 200,
        ({ message }) => Number(message.slice(-3)),
      );
    expect([
      await status(server, "POST /start", headers),
      await status(server, "POST /twilio/voice", headers),
      await opens(await browserUrl(server.url)),
      await opens(`${server.url}/twilio/stream`),
    ]).toEqual(Array(4).fill(allowed ? 200 : 403));
  });

  test("its page behind TLS passes", async () => {
    const server = await start(bot(), { authenticate: () => true });
    expect(await status(server, "POST /start", { "x-forwarded-host": "bot.example.com", origin: publicUrl })).toBe(200);
  });

  test("the public URL's own page passes, whatever Host the proxy sends", async () => {
    const server = await start(bot(), { publicUrl: `${publicUrl}/line`, authenticate: () => true });
    expect(await status(server, "POST /start", { origin: publicUrl })).toBe(200);
  });
});

describe("on loopback", () => {
  const ROUTES = ["POST /start", "POST /twilio/voice", "GET /", "GET /metrics"];
  const statuses = (server, headers) => Promise.all(ROUTES.map((route) => status(server, route, headers)));

  test("panels and controls need the page's secret, unless the bot waives it", async () => {
    const { page, use } = clinicPage();
    const [server, other] = [await start(bot(), { page }), await start(bot(), { page })];
    const tries = [await use(server), await use(server, secretOf(other)), await use(server, secretOf(server))];
    expect(tries).toEqual([NOTHING, NOTHING, ALL]);
    const waived = await start(bot(), { page: { ...page, secret: false }, authenticate: () => true });
    expect([await use(waived), await use(waived, { via: "1.1 proxy" })]).toEqual([ALL, NOTHING]);
  });

  test.each([
    ...["forwarded", "x-forwarded-proto", "x-forwarded-for", "x-real-ip", "via", "cf-connecting-ip"].map((name) => ({
      [name]: "192.0.2.1",
    })),
    { "tailscale-user-login": "ada" },
    { host: "abc.tunnel.example" },
    { host: "192.0.2.1:7860" },
    { host: "localhost.example" },
    { host: "localhost", connection: "close" },
    { connection: "upgrade" },
    { connection: "close", "sec-fetch-site": "same-origin" },
  ])("a request with %j gets the public rules", async (headers) => {
    const server = await start(bot());
    expect(await statuses(server, headers)).toEqual([403, 403, 403, 403]);
    expect(await status(server, "GET /healthz", headers)).toBe(200);
  });

  test("so does a socket, and a guard lets a tunnel's requests in", async () => {
    const headers = { "x-real-ip": "192.0.2.1" };
    const server = await start(bot());
    for (const url of [await browserUrl(server.url), `${server.url}/twilio/stream`])
      await expect(openSocket(url, { headers })).rejects.toThrow("403");
    expect(await statuses(await start(bot(), { apiKey }), { ...headers, ...bearer(apiKey) })).toEqual([
      200, 403, 200, 403,
    ]);
  });

  test.each([{}, { connection: "close" }, { host: "localhost:9000", connection: "keep-alive" }])(
    "a request with %j is local",
    async (headers) => expect(await statuses(await start(bot()), headers)).toEqual([200, 200, 200, 200]),
  );
});

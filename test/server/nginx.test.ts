import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { describeNginx, startNginx } from "../support/nginx.js";
import { afterTest, bot, openSocket, rtvi, start, until } from "./helpers.js";

describeNginx("on loopback behind nginx, with no guard", () => {
  const HTTP_1_1 = "proxy_http_version 1.1;";
  const UPGRADE = `${HTTP_1_1} proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";`;

  test.each(["", UPGRADE, `${HTTP_1_1} proxy_set_header Host $host;`, `${HTTP_1_1} proxy_set_header Host $http_host;`])(
    "a proxy_pass with %j opens nothing",
    async (lines) => {
      const server = await start(bot(), { page: { secret: false } });
      const nginx = await startNginx([server.url, server.url], `proxy_pass ${server.url}; ${lines}`);
      afterTest(() => nginx.stop());
      const routes = ["POST /start", "POST /twilio/voice", "GET /", "GET /page/state", "GET /healthz"];
      const status = async ([method, path]) => (await fetch(nginx.url + path, { method })).status;
      expect(await Promise.all(routes.map((route) => status(route.split(" "))))).toEqual([403, 403, 403, 403, 200]);
    },
  );
});

describeNginx("behind deploy/nginx.conf", () => {
  test("the largest params reach the call, in the URL that the stock client makes", async () => {
    const params = { note: "x".repeat(4989) };
    const server = await start(bot(), { authenticate: () => params });
    const nginx = await startNginx([server.url, server.url]);
    afterTest(() => nginx.stop());
    const { ca, tlsUrl } = nginx;
    const [response] = await once(request(`${tlsUrl}/start`, { method: "POST", ca }).end(), "response");
    const { wsUrl, token } = JSON.parse(await text(response));

    (await openSocket(`${wsUrl}&token=${encodeURIComponent(token)}`, { ca })).ws.send(rtvi("client-ready"));
    expect((await until(() => server.calls[0])).params).toEqual(params);
  });
});

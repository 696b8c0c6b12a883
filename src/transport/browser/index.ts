import { randomBytes, randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { RtviConnection } from "./connection.js";
import { isTooDeep } from "../../core/fields.js";
import { authenticated } from "../../server/auth/authenticate.js";
import type { Transport } from "../../server/transport.js";
import { HttpError, readJson, sendJson } from "../../server/http.js";
import { requireKey } from "../../server/auth/keys.js";
import type { ServerOptions } from "../../server/serve-options.js";
import { TOKEN_LIFE_MS } from "../../server/auth/tokens.js";
import { GrantSeal } from "./token.js";

const SOCKET_PATH = "/ws";
/** They travel in the token, and so in a URL. */
const MAX_PARAMS_BYTES = 4096;

/** Pipecat's browser client: `POST /start` gives a token that opens the socket. A client cannot set `trustedParams`. */
export function browserTransport({ secret, apiKey, authenticate }: ServerOptions, trustedParams: string[]): Transport {
  // With a hook the key will not do, or whoever holds it could sign params that the hook never gave.
  const grants = new GrantSeal(secret ?? (authenticate ? undefined : apiKey) ?? randomBytes(32).toString("hex"));
  const guarded = Boolean(apiKey ?? authenticate);

  return {
    name: "browser",
    guarded,
    guardSetting: "HOLDLINE_API_KEY or the `authenticate` option",
    socketPaths: [SOCKET_PATH],
    routes: {
      async "POST /start"(request, response, server) {
        if (apiKey) requireKey(request, apiKey, "HOLDLINE_API_KEY");
        const refusal = server.refusal();
        if (refusal) throw refusal;
        const asked = await readParams(request);
        for (const name of trustedParams) delete asked[name];
        const params = authenticate ? await authenticated(authenticate, request, asked, server.clock) : asked;
        const expiresAt = server.clock.date().getTime() + TOKEN_LIFE_MS;
        const token = grants.seal({ ticket: server.ticket(), expiresAt, params, operator: server.isOperator() });
        // Some clients take only a URL. The stock one appends `token` again, which does no harm.
        const path = `${SOCKET_PATH}?token=${token}`;
        sendJson(response, 200, { wsUrl: server.baseUrl().replace(/^http/, "ws") + path, token });
      },
    },
    async accept(request, server) {
      const { clock } = server;
      const { search } = new URL(request.url ?? "", "http://host");
      // A client may append "?..." to a wsUrl that already has a query.
      const searchParams = new URLSearchParams(search.replaceAll("?", "&"));
      const grant = grants.open(searchParams.get("token") ?? "");
      if (!grant || grant.expiresAt <= clock.date().getTime())
        throw new HttpError(401, "The token is missing, wrong or expired. Get one from POST /start.");
      // Before the token is spent, since a proxy takes a refused request to another replica.
      const refusal = server.refusal();
      if (refusal) throw refusal;
      await server.spend(grant.ticket);
      const identity = { id: randomUUID(), from: undefined, to: undefined, params: grant.params };
      const skipTts = searchParams.get("skip_tts") === "true";
      return (socket) => new RtviConnection(socket, { identity, clock, skipTts, operator: grant.operator });
    },
  };
}

async function readParams(request: IncomingMessage): Promise<Record<string, unknown>> {
  const params = (await readJson(request, MAX_PARAMS_BYTES)) ?? {};
  if (typeof params !== "object" || Array.isArray(params)) throw new HttpError(400, "The body must be a JSON object.");
  if (isTooDeep(params)) throw new HttpError(400, "The body is nested too deep.");
  return params as Record<string, unknown>;
}

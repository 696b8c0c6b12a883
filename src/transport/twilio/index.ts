import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { canonical } from "../../core/fields.js";
import { CloseCode, ProtocolError } from "../../call/connection.js";
import { type Identified, type StreamStart, TwilioConnection } from "./connection.js";
import type { TwilioOptions } from "./options.js";
import { isSignedByTwilio } from "./signature.js";
import { busyTwiml, streamTwiml, xmlSafe } from "./twiml.js";
import type { Transport, TransportServer } from "../../server/transport.js";
import { HttpError, readText, sendText } from "../../server/http.js";
import { Tokens } from "../../server/auth/tokens.js";

const SOCKET_PATH = "/twilio/stream";
const XML = "text/xml; charset=utf-8";
/** Twilio's limit on a stream parameter's name and value together. */
const MAX_PARAMETER_CHARS = 499;

/** Twilio Media Streams: a signed webhook answers with TwiML that names the stream's socket. */
export function twilioTransport(twilio: TwilioOptions): Transport {
  const accounts = twilio.accounts && new Map(Object.entries(twilio.accounts));
  if (twilio.accountSid && twilio.authToken) accounts?.set(twilio.accountSid, twilio.authToken);
  const guarded = Boolean(accounts ?? twilio.authToken);

  /** Checks the request against the one account that it claims, and gives that account's credentials. */
  const verify = (
    request: IncomingMessage,
    server: TransportServer,
    claimed: string,
    form?: URLSearchParams,
  ): TwilioOptions => {
    if (!guarded) return twilio;
    const account = accounts
      ? { apiUrl: twilio.apiUrl, accountSid: claimed, authToken: accounts.get(claimed) }
      : twilio;
    const { authToken } = account;
    const signature = request.headers["x-twilio-signature"];
    const urls = (form ? ["https", "http"] : ["wss"]).map((scheme) => address(server, scheme) + request.url);
    if (authToken && urls.some((url) => isSignedByTwilio(authToken, signature, url, form))) return account;
    const setting = accounts ? "TWILIO_ACCOUNTS" : "TWILIO_AUTH_TOKEN";
    const what = form ? "webhook" : "stream";
    throw new HttpError(
      403,
      `The ${what}'s X-Twilio-Signature is missing or wrong. Check ${setting} and the public URL.`,
    );
  };

  const identify = (
    { callSid, customParameters }: StreamStart,
    account: TwilioOptions,
    server: TransportServer,
  ): Identified => {
    const { token = "", ...vouched } = customParameters ?? {};
    const [ticket = "", proof = ""] = token.split("~");
    // An upgrade's signature never changes, so it could be replayed. This token ties the stream to one webhook.
    const proven =
      !account.authToken ||
      new Tokens(account.authToken, server.clock).verify(proof, canonical([ticket, callSid, vouched]));
    // An account can sign any token with its own secret, also one that names another account.
    if (!proven || (accounts && vouched.accountSid !== account.accountSid)) {
      throw new ProtocolError("The stream's token is missing, wrong or expired", CloseCode.refused);
    }
    const { from, to, ...params } = vouched;
    const identity = { id: callSid ?? randomUUID(), from, to, params };
    if (!account.authToken) return identity;
    return server.spend(ticket).then(
      () => identity,
      ({ message }: HttpError) => Promise.reject(new ProtocolError(message, CloseCode.refused)),
    );
  };

  return {
    name: "twilio",
    carrier: true,
    guarded,
    guardSetting: "TWILIO_AUTH_TOKEN",
    // An upgrade has no AccountSid, so with several accounts its path names the one whose signature it bears.
    socketPaths: accounts ? [SOCKET_PATH, `${SOCKET_PATH}/*`] : [SOCKET_PATH],
    routes: {
      async "POST /twilio/voice"(request, response, server) {
        const form = new URLSearchParams(await readText(request));
        const { authToken, accountSid } = verify(request, server, form.get("AccountSid") ?? "", form);
        const refusal = server.refusal();
        // An error sends the proxy, or Twilio's fallback request, to another replica. That request has an ErrorCode.
        if (refusal?.busy === "draining" && !form.has("ErrorCode")) throw refusal;
        if (refusal) return sendText(response, 200, XML, busyTwiml());
        const parameters = streamParameters(request, form, accounts && { accountSid });
        if (authToken) {
          const ticket = server.ticket();
          const proof = new Tokens(authToken, server.clock).sign(canonical([ticket, form.get("CallSid"), parameters]));
          parameters.token = `${ticket}~${proof}`;
        }
        const path = accounts ? `${SOCKET_PATH}/${accountSid}` : SOCKET_PATH;
        sendText(response, 200, XML, streamTwiml(address(server, "wss") + path, parameters));
        server.reserve();
      },
    },
    accept(request, server) {
      const account = verify(request, server, request.url?.split(/[/?]/)[3] ?? "");
      return (socket) => new TwilioConnection(socket, account, (start) => identify(start, account, server));
    },
  };
}

function address(server: TransportServer, scheme: string): string {
  return server.baseUrl().replace(/^https?/, scheme);
}

function streamParameters(
  request: IncomingMessage,
  form: URLSearchParams,
  trusted: Record<string, string | undefined> = {},
): Record<string, string> {
  const query = Object.fromEntries(new URL(request.url ?? "", "http://host").searchParams);
  const given = Object.entries({ ...query, ...trusted, token: null, from: form.get("From"), to: form.get("To") });
  const parameters = Object.fromEntries(
    given.flatMap(([name, value]) => (value ? [[xmlSafe(name), xmlSafe(value)]] : [])),
  );
  if (Object.entries(parameters).some(([name, value]) => name.length + value.length > MAX_PARAMETER_CHARS)) {
    throw new HttpError(400, `A parameter's name and value are over ${MAX_PARAMETER_CHARS} characters.`);
  }
  return parameters;
}

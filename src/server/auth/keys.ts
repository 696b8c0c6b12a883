import type { IncomingMessage } from "node:http";
import { equalSecrets } from "../../core/secrets.js";
import type { Exposure } from "./exposure.js";
import { HttpError, mapRoutes, type Routes } from "../http.js";

/**
 * Throws a 401 unless the request has the key: as a bearer token, or as the Basic password that a browser can ask for.
 * @example requireKey(request, kioskKey, "KIOSK_KEY");
 */
export function requireKey({ headers }: IncomingMessage, key: string, name: string, challenge = "Bearer"): void {
  const [, scheme = "", value = ""] = /^(bearer|basic) +(\S+)$/i.exec(headers.authorization ?? "") ?? [];
  const given = /basic/i.test(scheme) ? Buffer.from(value, "base64").toString().replace(/^.*?:/s, "") : value;
  if (key && equalSecrets(given, key)) return;
  throw new HttpError(401, `The key is missing or wrong. Send ${name} as "Authorization: Bearer KEY".`, {
    "www-authenticate": `${challenge} realm="Holdline"`,
  });
}

export function guardMetrics(routes: Routes, exposure: Exposure, token: string | undefined): Routes {
  return mapRoutes(routes, (route) => (request, response) => {
    if (token) requireKey(request, token, "HOLDLINE_METRICS_TOKEN");
    else exposure.requireTrusted(request, "HOLDLINE_METRICS_TOKEN");
    return route(request, response);
  });
}

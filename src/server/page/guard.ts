import type { Exposure } from "../auth/exposure.js";
import { HttpError, mapRoutes, type Routes } from "../http.js";
import { requireKey } from "../auth/keys.js";
import type { Operator } from "../auth/operator.js";
import type { PageOptions } from "./options.js";
import { type BotFacts, pageRoutes } from "./routes.js";
import type { ServerOptions } from "../serve-options.js";

function refuse(): never {
  throw new HttpError(403, "This needs the page's secret. Open the page at the address that start-up printed.");
}

/** Controls and panels reach past any one call, so they are the operator's. Other visitors get the page without. */
export function guardedPage(
  page: PageOptions,
  facts: BotFacts,
  { exposure, operator }: { exposure: Exposure; operator: Operator },
  { apiKey, authenticate }: ServerOptions,
): Routes {
  const whole = pageRoutes(page, { ...facts, secret: operator.secret });
  const bare: Routes = {
    // A service's name may hold its address.
    ...pageRoutes({ ...page, controls: [], panels: [] }, { ...facts, services: undefined }),
    "GET /page/state": refuse,
    "POST /page/control": refuse,
  };
  return mapRoutes(whole, (route, name) => (request, response) => {
    if (apiKey) requireKey(request, apiKey, "HOLDLINE_API_KEY", "Basic");
    else if (!authenticate) exposure.requireTrusted(request, "HOLDLINE_API_KEY");
    const isOperator = apiKey || operator.sent(request) || operator.waivedFor(request);
    return (isOperator ? route : bare[name])?.(request, response);
  });
}

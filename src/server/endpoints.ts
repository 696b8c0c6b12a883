import type { IncomingMessage } from "node:http";
import type { Connection } from "../call/connection.js";
import { withDeadline } from "../core/deadline.js";
import type { Scope } from "../core/scope.js";
import type { Admission } from "./admission.js";
import type { Exposure } from "./auth/exposure.js";
import type { Operator } from "./auth/operator.js";
import type { Tickets } from "./auth/tickets.js";
import { HttpError, mapRoutes } from "./http.js";
import type { Endpoint } from "./mount.js";
import type { Transport, TransportRoute, TransportServer } from "./transport.js";

const ACCEPT_SECS = 5;

/** A browser asks this before it sends another site's JSON or key. */
const preflight: TransportRoute = ({ headers }, response) => {
  response.setHeader("access-control-allow-methods", headers["access-control-request-method"] ?? "");
  response.writeHead(204, { "access-control-allow-headers": headers["access-control-request-headers"] ?? "" }).end();
};

interface Gatekeepers {
  clock: Scope;
  admission: Admission;
  exposure: Exposure;
  operator: Operator;
  tickets: Tickets;
}

/** Puts a transport behind the rules that hold for all of them: exposure, origins and admission. */
export function endpointOf(
  transport: Transport,
  { clock, admission, exposure, operator, tickets }: Gatekeepers,
  onCall: (connection: Connection) => void,
): Endpoint {
  const checked = async <T>(request: IncomingMessage, work: (server: TransportServer) => T): Promise<Awaited<T>> => {
    try {
      exposure.requireOpen(transport, request);
      return await work({
        clock,
        baseUrl: () => exposure.baseUrl(request),
        refusal: () => admission.refusal(),
        reserve: () => admission.reserve(transport),
        ticket: () => tickets.issue(),
        spend: (ticket) =>
          tickets.spend(ticket, transport.carrier).catch((error: HttpError) => {
            admission.turnedAway("unauthorised", error.message);
            throw error;
          }),
        isOperator: () => operator.sent(request),
      });
    } catch (error) {
      if (clock.signal.aborted) throw new HttpError(503, "The server is shutting down.");
      if (error instanceof HttpError && [401, 403].includes(error.status))
        admission.turnedAway("unauthorised", error.message);
      throw error;
    }
  };

  const { routes = {} } = transport;
  const preflights = Object.fromEntries(
    Object.keys(routes).map((name) => [name.replace(/^\w+/, "OPTIONS"), preflight]),
  );

  return {
    socketPaths: transport.socketPaths,
    routes: mapRoutes({ ...preflights, ...routes }, (route) => (request, response) => {
      exposure.allowOrigin(request, response);
      return checked(request, (server) => route(request, response, server));
    }),
    async upgrade(request, open) {
      const deadline = { clock, secs: ACCEPT_SECS, what: `${transport.name}: accept()`, signals: [clock.signal] };
      const handler = await checked(request, (server) =>
        withDeadline(deadline, () => transport.accept(request, server)),
      );
      if (typeof handler !== "function") throw new TypeError(`${deadline.what} must return a function, or throw`);
      // Nothing is awaited from here on, so two sockets cannot take one place.
      admission.admit(transport);
      open((socket) => {
        admission.hold(socket.closed);
        socket.serve(transport.name, handler, onCall);
      });
    },
  };
}

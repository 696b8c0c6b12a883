import type { IncomingMessage } from "node:http";

/** What proxies, tunnels and CDNs add: the client's address, the address that it asked for, or their own name. */
const PROXY_HEADER =
  /forwarded|^(via|cdn-loop)$|(client|real|remote|connecting|originating)-?(ip|addr)|^(x-)?(original|proxy|envoy|amzn|azure|cf|fly|ngrok|tailscale)-/;
const LOOPBACK_NAME = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * Whether a request to a loopback address shows that it came through a proxy or a tunnel, and so from anywhere.
 * `origins` may list another name for this machine.
 */
export function showsProxy({ headers, httpVersion, socket }: IncomingMessage, origins: ReadonlySet<string>): boolean {
  // A bare `proxy_pass` in nginx adds no header and rewrites Host, but speaks HTTP/1.0.
  if (httpVersion === "1.0" || Object.keys(headers).some((name) => PROXY_HEADER.test(name))) return true;
  const address = `http://${headers.host}`;
  if (!URL.canParse(address)) return true;
  const { hostname, port } = new URL(address);
  const ownPort = socket.localPort === undefined || Number(port || 80) === socket.localPort;

  // With HTTP/1.1, nginx sends one of these. No browser does, and a script that does names the server's own port.
  const connection = headers.connection?.toLowerCase();
  if (connection === "upgrade" && !headers.upgrade) return true;
  if (connection === "close" && ("sec-fetch-site" in headers || !ownPort)) return true;

  // Another port on loopback is a forward on the user's own machine, as with `ssh -L`.
  return !LOOPBACK_NAME.test(hostname) && !(ownPort && origins.has(address));
}

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe } from "@jest/globals";

const BIN = "/usr/sbin/nginx";
const MISSING = "nginx is not installed (apt-get install nginx-light)";
export const NGINX_CONF = readFileSync(new URL("../../deploy/nginx.conf", import.meta.url), "utf8");

/** `describe` for tests that need nginx. Without it they say that they were skipped, or fail when CI is set. */
export function describeNginx(title: string, body: () => void) {
  const skipped = !existsSync(BIN) && !process.env.CI;
  if (skipped) process.stderr.write(`Skipped "${title}": ${MISSING}.\n`);
  const suite = skipped ? describe.skip : describe;
  suite(title, body);
}

export type Nginx = Awaited<ReturnType<typeof startNginx>>;

/** Runs deploy/nginx.conf with only its addresses and paths changed, and a port without TLS beside its own. `location` replaces the lines of its main location. */
export async function startNginx(replicas: string[], location?: string) {
  if (!existsSync(BIN)) throw new Error(MISSING);
  const folder = mkdtempSync(join(tmpdir(), "holdline-nginx-"));
  // Started by root, its workers run as nobody.
  chmodSync(folder, 0o755);
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const files = ["-keyout", "key.pem", "-out", "cert.pem"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], {
    cwd: folder,
    stdio: "ignore",
  });
  const [port, tlsPort] = await freePorts(2);

  function configure(urls: string[]) {
    const hosts = urls.map((url) => new URL(url).host);
    const site = NGINX_CONF.replace(/(?<=location \/ \{)[^}]*/, (own) => location ?? own)
      .replace(/(?<=^ +server )\S+/gm, () => hosts.shift()!)
      .replace(/listen 443 ssl;/, `listen 127.0.0.1:${tlsPort} ssl; listen 127.0.0.1:${port};`)
      .replaceAll(/\/etc\/ssl\/holdline|\/var\/log\/nginx/g, folder);
    const addresses = [...site.matchAll(/(?:^ +server|listen) (\S+)/gm)].map((match) => match[1]!);
    if (!addresses.every((address) => address.startsWith("127.0.0.1:")))
      throw new Error(`Not all of these are loopback: ${addresses.join(", ")}`);
    const temp = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
    const main = "daemon off; pid nginx.pid; error_log stderr notice; events {}";
    // A reload closes idle connections, which fetch may just be using again.
    writeFileSync(
      join(folder, "nginx.conf"),
      `${main} http { access_log off; keepalive_timeout 0; ${temp.join(" ")}\n${site} }`,
    );
  }

  configure(replicas);
  const child = spawn(BIN, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const logs = (words: string) =>
    new Promise<void>((resolve, reject) => {
      let log = "";
      child.stderr.on("data", (chunk) => (log += chunk).includes(words) && resolve());
      exited.then(() => reject(new Error(`nginx has stopped:\n${log}`)), reject);
    });
  await logs("start worker process ");

  return {
    url: `http://127.0.0.1:${port}`,
    tlsUrl: `https://127.0.0.1:${tlsPort}`,
    ca: readFileSync(join(folder, "cert.pem")),
    accessLog: () => readFileSync(join(folder, "holdline.log"), "utf8"),
    /** Open sockets stay with the old worker. */
    async reload(urls: string[]) {
      configure(urls);
      child.kill("SIGHUP");
      await logs("gracefully shutting down");
    },
    async stop() {
      child.kill("SIGTERM");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function freePorts(count: number) {
  const probes = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(probes.map((probe) => once(probe, "listening")));
  const ports = probes.map((probe) => (probe.address() as AddressInfo).port);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  return ports;
}

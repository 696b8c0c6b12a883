import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { jest } from "@jest/globals";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const PATIENCE_MS = 60_000;
jest.setTimeout(3 * PATIENCE_MS);

/** The first truthy value of `look`. No test here waits for a set time, since the machine may be loaded. */
export async function until<T>(what: string | (() => string), look: () => T | Promise<T>) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(50)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`);
}

/** Runs `holdline journal`, and gives what it printed. */
export async function journalCommand(journal: string, ...args: string[]) {
  return (await promisify(execFile)(process.execPath, [MAIN, "journal", ...args, "--journal", journal])).stdout;
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** A real `holdline serve`, with none of this shell's settings. With `maxFileKiB` it cannot grow a file past that. */
export async function startServer(fixture: string, journal: string, env = {}, maxFileKiB?: number) {
  const bot = fileURLToPath(new URL(fixture, new URL("fixtures/", import.meta.url)));
  const command = [process.execPath, MAIN, "serve", bot, "--port", "0", "--journal", journal];
  const limit = maxFileKiB ? `ulimit -f ${maxFileKiB * 2};` : "";
  const child = spawn("sh", ["-c", `${limit} exec "$@"`, "sh", ...command], {
    cwd: fileURLToPath(new URL("fixtures", import.meta.url)),
    env: { PATH: process.env.PATH, TMPDIR: tmpdir(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk) => (output[name] += chunk));
  const exited = once(child, "exit").then(([code, signal]) => signal ?? code);
  const closed = once(child, "close");
  const alive = () => child.exitCode === null && child.signalCode === null;
  /** The whole JSON lines so far that have this field: the server's log, and the fixture's reports. */
  const lines = (field: string) =>
    Object.values(output)
      .flatMap((text) => text.split("\n").slice(0, -1))
      .filter((line) => line.startsWith("{"))
      .map((line) => JSON.parse(line))
      .filter((line) => field in line);

  const url = await until("the server to start", () => {
    if (!alive()) throw new Error(`The server did not start:\n${output.stderr}`);
    return /ready at (\S+)\n/.exec(output.stdout)?.[1];
  }).catch((error: unknown) => {
    child.kill("SIGKILL");
    throw error;
  });

  const children = (): number[] => lines("child").map((line) => line.child);
  return {
    pid: child.pid!,
    url,
    output,
    lines,
    alive,
    children,
    /** The signal or the exit code. */
    exited,
    /** Resolves once the server and every process that it started have gone. */
    async kill(signal: NodeJS.Signals = "SIGKILL") {
      child.kill(signal);
      await exited;
      await until(
        () => `orphans to exit: ${children().filter(isRunning).join()}`,
        () => !children().some(isRunning),
      );
      await closed;
    },
  };
}

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container nothing may reap an orphan, and then it stays as a zombie.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";

// Each entry is a folder or a suite under test/. A suite that neither list names is quick, and `npm test` runs it.
/** These carry audio in real time, through a browser or a speech model. They run with nothing beside them. */
const REAL_TIME = [
  "bots/openai-only",
  "bots/streaming-providers",
  "page/call",
  "page/microphone",
  "replicas",
  "server/react",
  "spoken",
];
/** These take more than about 6 s: they load models or a large SDK, start other programs, or play hundreds of calls. */
const SLOW = [
  "api/peers",
  "audio-turns",
  "cli",
  "composition/served-pipeline",
  "contracts/providers",
  "crash",
  "elevenlabs/calls",
  "fuzz",
  "http-tool/types",
  "journal/command",
  "journal/contract",
  "journal/pgbouncer",
  "journal/postgres",
  "journal/served",
  "journal/sqlite",
  "kit/real-models",
  "kit/user-project",
  "livekit",
  "local/model-process",
  "local/models",
  "local/packages",
  "local/silero",
  "local/silero-model",
  "mcp",
  "observability/waits",
  "openai/calls",
  "openai/realtime-voice",
  "page/secret",
  "page/timeline",
  "page/views",
  "picker",
  "pipecat/replay-bot",
  "property/calls",
  "replay/async-processor",
  "replay/command",
  "replay/file",
  "replay/fixtures",
  "replay/random-calls",
  "replay/releases",
  "server/leaks",
  "server/limits",
  "server/nginx",
  "server/outage",
  "server/twilio-accounts",
  "speech/properties",
  "timeline/command",
  "timeline/figures",
  "vapi/sdk-types",
];

const globs = (names) => names.flatMap((name) => [`**/test/${name}.test.ts`, `**/test/${name}/**/*.test.ts`]);

export const base = {
  rootDir: fileURLToPath(new URL(".", import.meta.url)),
  roots: ["<rootDir>/test"],
  testEnvironment: "<rootDir>/test/support/environment.cjs",
  extensionsToTreatAsEsm: [".ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { parser: { syntax: "typescript" }, target: "es2022" } }] },
  moduleNameMapper: {
    "^holdline$": "<rootDir>/src/index.ts",
    "^holdline/(speech|testing)$": "<rootDir>/src/$1/index.ts",
    "^holdline/(openai|anthropic|deepgram|cartesia|elevenlabs)$": "<rootDir>/src/providers/$1/index.ts",
    "^holdline/local$": "<rootDir>/src/wiring/local.ts",
    "^holdline/mcp$": "<rootDir>/src/tools/mcp/index.ts",
    "^holdline/(livekit|vapi)$": "<rootDir>/src/adapters/$1/index.ts",
    "^(\\.{1,2}/.*)\\.js$": ["$1", "$1.js"],
  },
  setupFilesAfterEnv: ["<rootDir>/test/local/stop-models.ts"],
};

const project = (displayName, included, excluded) => ({
  ...base,
  displayName,
  testMatch: [...included, ...excluded.map((glob) => `!${glob}`)],
});

export const quick = project("quick", ["**/*.test.ts"], globs([...SLOW, ...REAL_TIME]));

export default {
  projects: [
    quick,
    project("slow", globs(SLOW), globs(REAL_TIME)),
    { ...project("real-time", globs(REAL_TIME), []), runner: "<rootDir>/test/support/serial-runner.cjs" },
  ],
  maxWorkers: Math.min(availableParallelism(), 8),
  // Jest never frees a suite's ES modules, so one process for them all would reach the heap's limit.
  workerIdleMemoryLimit: "1GB",
  testTimeout: 60_000,
};

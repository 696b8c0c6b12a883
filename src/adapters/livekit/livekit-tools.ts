import { randomUUID } from "node:crypto";
import type { JobContext, voice } from "@livekit/agents";
import { z } from "zod";
import type { Call, CallIdentity } from "../../core/call.js";
import { checkOptions, option } from "../../core/options.js";
import { SetupError } from "../../core/setup-error.js";
import { isOpen } from "../../journal/journal.js";
import { providerTool } from "../../services/provider-tool.js";
import type { Tool, ToolDefinition } from "../../tools/tool.js";
import { type AdapterOptions, ToolHost } from "../tool-host.js";
import { withRetryNote } from "./history.js";
import { until } from "./line.js";
import { LiveCall } from "./live-call.js";
import { type Agent, on, type Sdk, sdkOf, type Session } from "./sdk.js";

const OWNER = "livekitTools()";
/** LiveKit kills a job's process 60 s after it was told to stop. */
const LINGER_MS = 30_000;

/** The options of `livekitTools`. */
export interface LivekitOptions extends AdapterOptions {
  /** Who is calling, for your tools and the journal. The `id` must be this call's alone. Default: a random one. */
  call?: Partial<CallIdentity>;
  /** Carries out `call.transfer(to)`. If it throws, or by default, the caller is told and stays on the line. */
  transfer?: (to: string, call: Call) => unknown;
  /** Carries out `call.end()`, once the session has closed. Default: deletes the job's room. */
  hangUp?: (call: Call) => unknown;
  /** False lets the model's own text through as it is, for LiveKit's expressive markup, but for a false claim. Default true. */
  filterText?: boolean;
}

/** The tools of one LiveKit session, ready to be given to its agents. */
export interface LivekitTools {
  /** What the tools get as `call`. */
  readonly call: Call;
  /** Gives an agent all the tools, or `only` some, before it starts. The agents of a session share one call. */
  addTo<A extends voice.Agent>(agent: A, only?: readonly Tool[]): Promise<A>;
  /** Waits for running writes, and closes the journal. It runs by itself when the session or the job ends. */
  close(): Promise<void>;
}

const text = option.text.optional();
const SHAPE = {
  name: text,
  language: option.object.optional(),
  journal: text,
  retentionDays: option.count(1).optional(),
  onError: option.callback.optional(),
  onWrite: option.callback.optional(),
  call: z
    .strictObject({ id: text, from: text, to: text, params: option.object.optional() }, "must be an object")
    .optional(),
  transfer: option.callback.optional(),
  hangUp: option.callback.optional(),
  filterText: option.flag.optional(),
};

/** Two gates on one session would each take the same yes. */
const taken = new WeakSet<object>();

/**
 * Runs `tool()` definitions in one LiveKit session.
 * @example const agent = await livekitTools(session, [book]).addTo(new voice.Agent({ instructions: "Book tables." }));
 */
export function livekitTools<UserData>(
  agentSession: voice.AgentSession<UserData>,
  tools: readonly Tool[],
  options: LivekitOptions = {},
): LivekitTools {
  const session = agentSession as Session;
  if (typeof session?.generateReply !== "function") throw new SetupError(`${OWNER}: give it an AgentSession first.`);
  checkOptions(OWNER, SHAPE, options);
  const host = new ToolHost(OWNER, tools, options);
  const client = [...host.tools.values()].find((tool) => tool.client);
  if (client) throw new SetupError(`${OWNER}: "${client.name}" is a \`client\` tool. Give it a \`run\` that uses RPC.`);
  if (taken.has(session)) throw new SetupError(`${OWNER}: this session has its tools. Give them all in one call.`);
  taken.add(session);

  let live: LiveCall | undefined;
  let job: JobContext | undefined;
  const { id = randomUUID(), from, to, params = {} } = options.call ?? {};
  const hosted = host.open(
    { id, from, to, params },
    {
      say: (sentence, how) => live?.say(sentence, how),
      end: () => live?.end(),
      transfer: (number) => live?.transfer(number),
      collectDigits: () => Promise.reject(new Error("call.collectDigits() is not available on LiveKit")),
    },
  );

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> =>
    (closing ??= (async () => {
      await hosted.end();
      // The job's process exits after this, and a late result would go with it.
      const settled = (): boolean => !hosted.ledger.records.some(({ state }) => isOpen(state));
      await until({ clock: host.clock, signal: new AbortController().signal }, settled, LINGER_MS);
      await host.close();
    })().catch((error: unknown) => host.report(error, "Closing the journal")));
  // A session that never starts never closes, and nothing would stop the recovery.
  on(session, "agent_state_changed", () => host.recover());
  on(session, "close", ({ error }) => {
    void close();
    // Closing a session leaves the caller in the room, on a dead line.
    const { hangUp = () => job?.deleteRoom() } = options;
    if (live?.reason === "ended") hosted.notify("Hanging up", () => hangUp(hosted.call));
    hosted.notify("An end listener", () => hosted.call.emit("end", live?.reason ?? (error ? "error" : "hang-up")));
  });

  return {
    call: hosted.call,
    close,
    async addTo(agent, only = tools) {
      const sdk = await sdkOf(session);
      if (closing) throw new SetupError("addTo(): this call is over. Make a new session, with its own livekitTools().");
      const chosen = checkAgent(sdk, session, agent, only, host);
      await host.openJournal();
      if (!job) (job = sdk.getJobContext(false))?.addShutdownCallback(close);
      await equip((live ??= new LiveCall({ ...hosted, sdk, session }, options)), agent, chosen);
      return agent;
    },
  };
}

function checkAgent(sdk: Sdk, session: Session, agent: Agent, only: readonly Tool[], host: ToolHost): ToolDefinition[] {
  const wrong = (problem: string): SetupError => new SetupError(`addTo(): ${problem}`);
  if (!(agent instanceof sdk.voice.Agent)) throw wrong("give it a LiveKit Agent.");
  if (taken.has(agent)) throw wrong("this agent has its tools already. Make a new agent for each session.");
  if (!Array.isArray(only) || only.some((tool: Tool) => host.tools.get(tool?.name) !== tool)) {
    throw wrong(`\`only\` must list tools that ${OWNER} was given.`);
  }
  const chosen = only as ToolDefinition[];
  if ((agent.llm ?? session.llm) instanceof sdk.llm.RealtimeModel) {
    throw wrong("a realtime model speaks and takes turns by itself, out of a gate's reach. Use an STT, LLM and TTS.");
  }
  const clash = chosen.find(({ name }) => agent.toolCtx.hasTool(name) || session.toolCtx.hasTool(name));
  if (clash) throw wrong(`there is a LiveKit tool named "${clash.name}" too. Rename one.`);
  const asks = chosen.find((tool) => tool.readBack);
  const lacks = (["tts", "stt", "vad"] as const).find((part) => !(agent[part] ?? session[part]));
  if (asks && lacks) throw wrong(`"${asks.name}" needs a spoken read-back and a yes. Give the session a \`${lacks}\`.`);
  return chosen;
}

/** The hook goes on the instance, so that it wraps whatever a subclass or `Agent.create` has put there. */
async function equip(live: LiveCall, agent: Agent, tools: readonly ToolDefinition[]): Promise<void> {
  taken.add(agent);
  live.agents.add(agent);
  const llmNode = agent.llmNode.bind(agent);
  agent.llmNode = async (chatCtx, ...rest) =>
    live.reply(chatCtx, (retry) => llmNode(retry ? withRetryNote(chatCtx, retry) : chatCtx, ...rest));
  const added = tools.map((tool) =>
    live.line.sdk.llm.tool({
      // As JSON Schema, so that LiveKit leaves the validation to us.
      ...providerTool(tool.spec),
      execute: (input, options) => live.batches.execute(tool, input, options),
    }),
  );
  await agent.updateTools([...agent.toolCtx.tools, ...added]);
}

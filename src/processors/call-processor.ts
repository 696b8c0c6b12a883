import { type Pacing, resolvePacing } from "../core/pacing.js";
import type { Activity } from "../pipeline/activity.js";
import type { CallSettings } from "../pipeline/call-context.js";
import { FrameProcessor } from "../pipeline/frame-processor.js";
import type { Outside } from "../pipeline/outside.js";
import type { Language } from "../speech/language.js";
import { definitionsOf, type ToolDefinition } from "../tools/tool.js";

/** The base of the standard processors. Each setting is the call's present one, unless an option overrides it. */
export class CallProcessor<Options extends object = object> extends FrameProcessor {
  readonly #own: Options & CallSettings;

  constructor(
    ...[options]: object extends Options ? [options?: Options & CallSettings] : [options: Options & CallSettings]
  ) {
    super();
    this.#own = options ?? ({} as Options);
  }

  /** Its own options, and for those that it was not given, the bot's. */
  protected get options(): Options & CallSettings {
    return { ...this.callContext.defaults, ...this.#own };
  }

  /** By name. A tool that the browser runs needs a line that carries messages. */
  get tools(): Map<string, ToolDefinition> {
    const { tools, line } = this.callContext;
    return new Map(
      [...definitionsOf(this.#own.tools ?? tools)].filter(([, { client }]) => !client || line.message !== undefined),
    );
  }

  protected get language(): Language {
    return this.#own.language ?? this.callContext.language;
  }

  protected get pacing(): Pacing {
    return this.#own.pacing ? resolvePacing(this.#own.pacing) : this.callContext.pacing;
  }

  protected get instructions(): string {
    return this.#own.instructions ?? this.callContext.instructions;
  }

  protected get activity(): Activity {
    return this.callContext.activity;
  }

  protected get outside(): Outside {
    return this.callContext.outside;
  }

  /** `pushError` for a callback, or after an `await`. */
  readonly report: CallProcessor["pushError"] = (...args) => this.atomically(() => this.pushError(...args));
}

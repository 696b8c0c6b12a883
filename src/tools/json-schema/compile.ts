import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { JsonSchema } from "../../core/conversation.js";
import { within } from "../../core/json-schema/within.js";
import { Applying } from "./applying.js";
import { declaredOnly } from "./declared.js";
import { withDefaults } from "./defaults.js";
import { type Problem, problemsOf } from "./problems.js";
import { upgrade } from "./upgrade.js";
import { type Check, compileChecks } from "./validator.js";

const MAX_CHECK_MS = 250;
/** For a minute after a check was stopped, so that a response with many such calls holds the process up only once. */
const WARY = { checkMs: 20, forMs: 60_000 };
const TOO_SLOW: Parsed = {
  problems: [{ path: [], message: "took too long to check, so send shorter or simpler values" }],
};

interface Compiled {
  /** It checks arguments, drops the undeclared ones and fills in defaults. */
  schema: z.ZodType;
  /** The same schema in draft 2020-12. It is shared, so do not change it. */
  json: JsonSchema;
  /** What is wrong with a tool's result, as far as can be found in time. */
  problemsIn(result: unknown): Problem[];
}

/** By the schema's text, since a bot function makes its tools anew for each call. */
const cache = new LRUCache<string, Compiled>({
  max: 500,
  maxSize: 2_000_000,
  sizeCalculation: (_compiled, text) => text.length,
  memoMethod(text) {
    const json = upgrade(JSON.parse(text) as JsonSchema);
    const newCheck = compileChecks(json);
    let waryUntil = 0;
    const inTime = <T>(work: () => T): T | undefined => {
      const result = within(performance.now() < waryUntil ? WARY.checkMs : MAX_CHECK_MS, work);
      if (result === undefined) waryUntil = performance.now() + WARY.forMs;
      return result;
    };
    const schema = z.unknown().transform((input, context) => {
      const { args, problems = [] } = inTime(() => parse(input, json, newCheck({ exact: true }))) ?? TOO_SLOW;
      for (const problem of problems) context.addIssue({ code: "custom", ...problem });
      return args;
    });
    const problemsIn = (result: unknown): Problem[] =>
      problemsOf(inTime(() => newCheck({ exact: false })(json, result)) ?? []);
    return { schema, json, problemsIn };
  },
});

/** Throws if the schema cannot be used. */
export function compileJsonSchema(given: JsonSchema): Compiled {
  return cache.memo(JSON.stringify(given));
}

interface Parsed {
  args?: unknown;
  problems?: Problem[];
}

function parse(input: unknown, root: JsonSchema, check: Check): Parsed {
  let errors = check(root, input);
  if (errors.length > 0) return { problems: problemsOf(errors) };
  const applying = new Applying(root, check);
  const declared = declaredOnly(input, applying);
  // A made-up field may have been all that met `minProperties`, or set two items apart.
  errors = check(root, declared);
  return errors.length > 0 ? { problems: problemsOf(errors) } : { args: withDefaults(declared, applying) };
}

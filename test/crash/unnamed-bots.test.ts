import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { agreeTo } from "./caller.js";
import { journalCommand, until } from "./processes.js";
import { onSqlite } from "./site.js";

const FIXTURE = new URL("fixtures/booking-bot.mjs", import.meta.url).href;
const HOLDLINE = new URL("../../dist/index.js", import.meta.url).href;

onSqlite((open) => {
  test("a bot with no name leaves another's write alone, and recovers its own after a redeploy", async () => {
    const site = await open();
    // The wording is in a module of its own, so the bot's file is the same in each release.
    const deploy = (name: string, greeting = "") => {
      writeFileSync(join(site.folder, "words.mjs"), `export const greeting = "${greeting}" || undefined;`);
      const code = `import { defineBot } from "${HOLDLINE}";
        import bot from "${FIXTURE}";
        import { greeting } from "./words.mjs";
        export { options } from "${FIXTURE}";
        export const { BACKEND_URL, INSTRUCTIONS } = process.env;
        export default defineBot({ ...bot, greeting });`;
      writeFileSync(join(site.folder, name), code);
      return pathToFileURL(join(site.folder, name)).href;
    };
    const first = await site.serve({ bot: deploy("clinic.mjs") });
    const held = ["A", "B"].map((slot) => site.backend.hold(slot, "committed"));
    for (const slot of ["A", "B"]) await agreeTo(first.url, `book ${slot}`);
    await until("the requests", () => held.every(({ reached }) => reached));
    await first.kill();
    const left = await site.entries();

    // Another file with the same tools, and the same file for another backend or tenant, edited or not.
    for (const [file, greeting, env] of [
      ["dentist.mjs", "", {}],
      ["clinic.mjs", "", { BACKEND_URL: `${site.backend.url}/vet` }],
      ["clinic.mjs", "Hello.", { INSTRUCTIONS: "Vet." }],
    ] as const) {
      const server = await site.serve({ bot: deploy(file, greeting), env, offsetMs: 10_000 });
      await until("a warning", () => server.lines("msg").some(({ msg }) => msg.includes("holdline journal assign")));
      await server.kill();
      expect(await site.entries()).toEqual(left);
    }

    // The operator knows better.
    await site.journal.update({ ...left[0]!, version: left[0]!.version + 1, leaseUntil: 0 });
    await journalCommand(site.location, "assign", left[0]!.key, "bot");
    const heir = await site.serve({ bot: deploy("dentist.mjs"), offsetMs: 10_000 });
    await until("its onDone", async () => (await site.entries())[0]!.dueAt === null);
    await heir.kill();
    expect(await site.entries()).toMatchObject([{ state: "done" }, left[1]!]);

    await site.serve({ bot: deploy("clinic.mjs", "Hello."), offsetMs: 10_000 });
    expect(await site.settled()).toMatchObject([{ state: "done" }, { state: "done" }]);
  });
});

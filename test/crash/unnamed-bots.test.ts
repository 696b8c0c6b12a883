import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { agreeTo } from "./caller.js";
import { journalCommand, until } from "./processes.js";
import { onSqlite } from "./site.js";

const FIXTURE = new URL("fixtures/booking-bot.mjs", import.meta.url).href;

onSqlite((open) => {
  test("a bot with no name leaves another's write alone, and recovers its own after a redeploy", async () => {
    const site = await open();
    const deploy = (name: string, edit = "") => {
      writeFileSync(join(site.folder, name), `export { default, options } from "${FIXTURE}"; // ${edit}`);
      return pathToFileURL(join(site.folder, name)).href;
    };
    const first = await site.serve({ bot: deploy("clinic.mjs") });
    const held = ["A", "B"].map((slot) => site.backend.hold(slot, "committed"));
    for (const slot of ["A", "B"]) await agreeTo(first.url, `book ${slot}`);
    await until("the requests", () => held.every(({ reached }) => reached));
    await first.kill();
    const left = await site.entries();

    // Another file with the same tools, and then the same file set up for another tenant.
    for (const other of [
      { bot: deploy("dentist.mjs") },
      { bot: deploy("clinic.mjs"), env: { INSTRUCTIONS: "Vet." } },
    ]) {
      const server = await site.serve({ ...other, offsetMs: 10_000 });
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

    await site.serve({ bot: deploy("clinic.mjs", "edited"), env: { INSTRUCTIONS: "Be brief." }, offsetMs: 10_000 });
    expect(await site.settled()).toMatchObject([{ state: "done" }, { state: "done" }]);
  });
});

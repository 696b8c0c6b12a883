import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { describeExports, exportsOf } from "./declarations.js";

// Whatever is exported is kept for good. After adding to it on purpose, run `npm test -- test/api -u`.

const { name, exports } = JSON.parse(readFileSync("package.json", "utf8"));
const entries = Object.entries<string>(exports)
  .filter(([, file]) => file.endsWith(".js"))
  .map(([path, file]) => [join(name, path), file]);
const built = mkdtempSync(join(tmpdir(), "holdline-api-"));
const declared = (file: string) => exportsOf(file.replace("./dist", built).replace(/\.js$/, ".d.ts"));

beforeAll(() => {
  const options = ["-p", "tsconfig.build.json", "--emitDeclarationOnly", "--noCheck", "--outDir", built];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options]);
}, 120_000);
afterAll(() => rmSync(built, { recursive: true }));

test("the entry points", () => {
  expect(Object.keys(exports)).toMatchSnapshot();
});

test.each(entries)("what %s exports", (_entry, file) => {
  expect(describeExports(declared(file)).sort().join("\n")).toMatchSnapshot();
});

test.each(entries)("%s has at run time just the values that it declares", async (_entry, file) => {
  const values = [...declared(file)].filter(([, { isValue }]) => isValue).map(([each]) => each);
  expect(Object.keys(await import(file.replace("./dist", "../../src"))).sort()).toEqual(values.sort());
});

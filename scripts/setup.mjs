// Lets `npm start` and `npm test` work in a fresh clone. `npm ci` builds too, through `prepare`.
import { execSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";

const installed = "node_modules/.package-lock.json";
const current = existsSync(installed) && statSync(installed).mtimeMs >= statSync("package-lock.json").mtimeMs;
execSync(current ? "npm run -s build" : "npm ci --include=dev", { stdio: "inherit" });

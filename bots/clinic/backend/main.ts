// The backend as a process of its own, to outlive a bot or serve several: npx jiti bots/clinic/backend/main.ts
import { startBackend } from "./server.js";
import { settingsFrom } from "./settings.js";

const { url } = await startBackend(settingsFrom(process.env));
console.log(`CLINIC_URL=${url}`);

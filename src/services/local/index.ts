export { toolPicker } from "./picker/index.js";
export { localStt } from "./stt.js";
export { localTts } from "./tts.js";

export { runFrames } from "./run-frames.js";
export { type Script, scriptedModel } from "./scripted-model.js";
export { type TestCall, testCall, type TestCallOptions } from "./test-call.js";
export { VirtualClock } from "./virtual-clock.js";

import { defineBot, sileroVad } from "holdline";
import { localStt, localTts } from "holdline/local";
import { testCall, type TestCall, VirtualClock } from "holdline/testing";
import { decodeMulaw, encodeMulaw } from "../../src/audio/mulaw.js";
import { loadResampler } from "../../src/audio/resampler.js";
import { UserTurnFrame, VADUserStartedSpeakingFrame } from "../../src/pipeline/frames/index.js";

const [vad, stt] = [sileroVad(), localStt()];

export function prepareModels() {
  return Promise.all([loadResampler(), vad.prepare(), stt.prepare(), localTts({ voice: "john" }).prepare()]);
}

/** A call that hears through the real Silero and Moonshine. Time stands still while they work. */
export function hearingCall(greeting?: string): Promise<TestCall> {
  const clock = new VirtualClock();
  return testCall(defineBot({ greeting }), {
    clock,
    llm: () => "Understood.",
    stt: () => ({ name: stt.name, transcribe: (audio, options) => clock.waitFor(stt.transcribe(audio, options)) }),
    vad: {
      name: vad.name,
      open(sampleRate) {
        const stream = vad.open(sampleRate);
        return { ...stream, detect: (window) => clock.waitFor(Promise.resolve(stream.detect(window))) };
      },
    },
  });
}

export function overThePhone(samples: Int16Array): Int16Array {
  return decodeMulaw(encodeMulaw(samples));
}

export function turnsOf(call: TestCall): string[] {
  return call.frames.filter((frame) => frame instanceof UserTurnFrame).map((turn) => turn.text);
}

export function stretchesOf(call: TestCall): number {
  return call.frames.filter((frame) => frame instanceof VADUserStartedSpeakingFrame).length;
}

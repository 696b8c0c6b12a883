// These run in the browser, before the page's own script, so each must stand alone.

/** Keeps what the page gives to the loudspeaker and to the socket, each with its time. */
export function tapAudio() {
  const [played, sent] = [[], []];
  const base64 = (buffer) => btoa(String.fromCharCode(...new Uint8Array(buffer)));

  const start = Reflect.get(AudioBufferSourceNode.prototype, "start");
  let last;
  AudioBufferSourceNode.prototype.start = function (when) {
    // The audio clock moves in steps, so a chunk that joins the last is timed from that one.
    const joins = last && Math.abs(when - last.endsWhen) < 0.001;
    const atMs = joins ? last.endsAtMs : performance.now() + (when - this.context.currentTime) * 1000;
    last = { endsWhen: when + this.buffer.duration, endsAtMs: atMs + this.buffer.duration * 1000 };
    played.push([atMs, Int16Array.from(this.buffer.getChannelData(0), (value) => value * 0x8000)]);
    start.call(this, when);
  };

  const send = Reflect.get(WebSocket.prototype, "send");
  WebSocket.prototype.send = function (data) {
    sent.push([performance.now(), new Uint8Array(data).slice()]);
    send.call(this, data);
  };

  const take = (list) => list.splice(0).map(([atMs, { buffer }]) => [atMs, base64(buffer)]);
  window.takeAudio = () => ({ nowMs: performance.now(), played: take(played), sent: take(sent) });
}

/**
 * Chromium reads its fake microphone's WAV when the device is opened, and plays it once. So that a caller can choose
 * each line after hearing the bot, the page gets a relay, behind which the device is opened afresh for each line.
 */
export function reopenableMicrophone() {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  let context, relay, wanted, source;
  navigator.mediaDevices.getUserMedia = async (constraints) => {
    wanted = constraints;
    context ??= new AudioContext({ latencyHint: "playback" });
    relay = context.createMediaStreamDestination();
    return relay.stream;
  };
  window.reopenMicrophone = async () => {
    for (const track of source?.mediaStream.getTracks() ?? []) track.stop();
    source?.disconnect();
    source = context.createMediaStreamSource(await open(wanted));
    source.connect(relay);
  };
}

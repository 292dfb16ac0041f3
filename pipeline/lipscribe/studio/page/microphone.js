// The microphone: a track for takes, and 16 kHz samples for live reading.

import { Problem } from "./page.js";

const SAMPLE_RATE = 16000;

export async function openMicrophone() {
  try {
    // The listener learns from sound as it is, and noise suppression would change it.
    const audio = { noiseSuppression: false, autoGainControl: false };
    return (await navigator.mediaDevices.getUserMedia({ audio })).getAudioTracks()[0];
  } catch {
    throw new Problem("No microphone could be used. Only your lips are used.");
  }
}

// `onSound` gets each piece, with its start on the page's clock. Gives a function that stops it.
export async function listen(onSound) {
  const track = await openMicrophone();
  const context = new AudioContext({ sampleRate: SAMPLE_RATE });
  await context.audioWorklet.addModule("sound-worklet.js");
  const pieces = new AudioWorkletNode(context, "pieces", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  // A piece may wait before it is handled, so the least delay so far places the sound's clock.
  let start = Infinity;
  pieces.port.onmessage = ({ data: [time, samples] }) => {
    start = Math.min(start + 0.001, performance.now() / 1000 - time - samples.length / SAMPLE_RATE);
    onSound(start + time, samples);
  };
  context.createMediaStreamSource(new MediaStream([track])).connect(pieces);
  return () => (track.stop(), context.close());
}

// One button goes from Record to Stop to Keep, so a take needs one key.

import { cameraTrack } from "./camera.js";
import { openMicrophone } from "./microphone.js";
import { $, Problem, explained, play } from "./page.js";
import { change } from "./state.js";

const LONGEST_TAKE_MS = 20_000;
// A second click that comes sooner than this is half of a double click.
const SHORTEST_STEP_MS = 500;
// A busy computer drops most frames of VP8, which browsers choose by themselves.
const FORMATS = ["video/mp4;codecs=avc1", "video/webm;codecs=h264", "video/webm;codecs=vp9"];
const LABELS = { ready: "Record", recording: "Stop", review: "Keep", saving: "Saving…" };

let step = "ready", stepped = -Infinity, recorder, microphone, take, prompted, onStep;

export const isIdle = () => step === "ready";

// `phrase` gives the phrase to record, and `listener` is told of each step.
export function connectRecorder(phrase, listener) {
  [prompted, onStep] = [phrase, listener];
}

export function stopRecording() {
  if (recorder?.state === "recording") recorder.stop();
}

function become(next) {
  [step, stepped] = [next, next === "ready" ? -Infinity : performance.now()];
  $("take").textContent = LABELS[step];
  $("redo").hidden = step !== "review";
  $("person").disabled = $("microphone").disabled = step !== "ready";
  document.body.dataset.step = step;
  if (step === "ready") play($("review"), null);
  onStep();
}

function record() {
  const written = prompted();
  if (!written) throw new Problem("Add a phrase first.");
  if (!cameraTrack()) throw new Problem("The camera is off, so nothing can be recorded.");
  const tracks = [cameraTrack(), ...(microphone?.readyState === "live" ? [microphone] : [])];
  const formats = FORMATS.map((format) => (tracks.length > 1 ? `${format},opus` : format));
  const mimeType = formats.find((format) => MediaRecorder.isTypeSupported(format));
  const chunks = [], limit = setTimeout(stopRecording, LONGEST_TAKE_MS);
  recorder = new MediaRecorder(new MediaStream(tracks), { mimeType, videoBitsPerSecond: 2_500_000 });
  recorder.ondataavailable = (event) => chunks.push(event.data);
  recorder.onstop = () => {
    clearTimeout(limit);
    const video = new Blob(chunks, { type: chunks[0]?.type });
    take = { video, written, seconds: ((recorder.stopped ?? performance.now()) - stepped) / 1000 };
    become("review");
    play($("review"), video);
  };
  recorder.start();
  become("recording");
}

function stop() {
  recorder.stopped ??= performance.now();
  stopRecording();
}

async function keep() {
  become("saving");
  try {
    await change("takes/add", take.video, { written: take.written, seconds: take.seconds });
  } catch (error) {
    become("review");
    throw error;
  }
  become("ready");
}

$("take").onclick = (event) => {
  if (event.detail > 1 && performance.now() - stepped < SHORTEST_STEP_MS) return;
  explained(() => ({ ready: record, recording: stop, review: keep })[step]?.())();
};
$("redo").onclick = explained(() => (become("ready"), $("take").focus()));
$("microphone").onchange = explained(async () => {
  microphone?.stop();
  microphone = undefined;
  if (!$("microphone").checked) return;
  $("microphone").checked = false;
  microphone = await openMicrophone();
  $("microphone").checked = true;
});

// Record: one button goes from Record to Stop to Keep, so a take needs one key.

import { startCamera } from "./camera.js";
import { $, ask, element, explained, play } from "./page.js";

const LONGEST_TAKE_MS = 60_000;
const LABELS = { ready: "Record", recording: "Stop", review: "Keep", saving: "Saving…" };

let media, recorder, take, prompts = [], current = 0, state = "ready";

const speaker = () => $("speaker").value.trim();
const takes = (count) => `${count} ${count === 1 ? "take" : "takes"}`;

function become(next) {
  state = next;
  $("take").textContent = LABELS[state];
  $("redo").hidden = state !== "review";
  $("speaker").disabled = $("microphone").disabled = state !== "ready";
  $("camera").classList.toggle("recording", state === "recording");
  $("camera").hidden = !media || state === "review" || state === "saving";
  if (state === "ready") play(null);
}

function choose(index) {
  current = index;
  $("prompt").textContent = prompts[index].text;
  $("prompts").querySelector("[aria-current]")?.removeAttribute("aria-current");
  $("prompts").children[index].firstChild.setAttribute("aria-current", "true");
}

async function loadPrompts() {
  const answer = await ask("prompts", { speaker: speaker() });
  localStorage.speaker = speaker();
  prompts = answer.prompts;
  $("phrase-form").hidden = prompts.length > 0;
  $("recorder").hidden = $("prompt").hidden = prompts.length === 0;
  if (prompts.length === 0) return;
  $("folder").textContent = answer.folder;
  $("prompts").replaceChildren(...prompts.map((prompt, index) => {
    const row = element("li"), button = element("button");
    button.append(element("span", prompt.text), element("span", takes(prompt.takes)));
    button.onclick = () => state === "ready" && (choose(index), $("take").focus());
    row.append(button);
    return row;
  }));
  const counts = prompts.map((prompt) => prompt.takes);
  const fewest = counts.reduce((a, b) => Math.min(a, b));
  $("progress").textContent =
    `${takes(counts.reduce((a, b) => a + b))} saved. Aim for 100 or more, and 10 of each phrase in a short list.`;
  choose(counts.indexOf(fewest));
}

function record() {
  if (!media) throw new Error("The camera is off. Allow it, then reload.");
  const chunks = [];
  recorder = new MediaRecorder(media, { videoBitsPerSecond: 2_500_000 });
  const limit = setTimeout(() => recorder.stop(), LONGEST_TAKE_MS);
  recorder.ondataavailable = (event) => chunks.push(event.data);
  recorder.onstop = () => {
    clearTimeout(limit);
    if (state !== "recording") return;
    take = new Blob(chunks, { type: chunks[0]?.type });
    become("review");
    play(take);
  };
  recorder.start();
  become("recording");
}

async function keep() {
  become("saving");
  try {
    await ask("takes", { speaker: speaker(), phrase: prompts[current].text }, take);
  } catch (error) {
    become("review");
    throw error;
  }
  await loadPrompts().finally(() => become("ready"));
}

async function openCamera() {
  media = undefined;
  media = await startCamera({ audio: $("microphone").checked });
}

$("speaker").value = localStorage.speaker ?? $("speaker").value;
$("speaker").onchange = explained(loadPrompts);
$("microphone").onchange = explained(openCamera);
$("take").onclick = explained(() => ({ ready: record, recording: () => recorder.stop(), review: keep })[state]?.());
$("redo").onclick = explained(() => (become("ready"), $("take").focus()));
$("phrase-form").onsubmit = explained(async (event) => {
  event.preventDefault();
  await ask("phrases", {}, $("phrases").value);
  await loadPrompts();
  $("take").focus();
});

export async function enter() {
  await loadPrompts();
  await openCamera();
}

export function leave() {
  media = undefined;
  become("ready");
  $("prompt").hidden = true;
}

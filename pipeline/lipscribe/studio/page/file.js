// File: a video in, and subtitles to correct and download.

import { useCamera } from "./camera.js";
import { connectDrafts, markCurrent, save } from "./drafts.js";
import { $, ask, element, explained, play, setText } from "./page.js";
import { onState, state } from "./state.js";

// A caption stays a little after its last word, to be read.
const LINGER_SECONDS = 1.5;
const player = $("player");
// `draft` is what the page shows, and `file` its video, if that has been chosen since loading.
let file, request, draft = { cues: [] };

function field(cue, key, label) {
  const input = Object.assign(element("input"), { value: cue[key], ariaLabel: label });
  if (key !== "text") Object.assign(input, { type: "number", min: 0, step: "any" });
  input.oninput = explained(() => {
    if (key !== "text" && Number.isNaN(input.valueAsNumber)) return;
    cue.replaces ??= [cue.start, cue.end];
    cue[key] = key === "text" ? input.value : input.valueAsNumber;
    showCue();
    return save(draft);
  });
  input.onfocus = () => player.hidden || (player.pause(), (player.currentTime = cue.start));
  return input;
}

function drawCue(cue, index) {
  const row = element("li"), name = `subtitle ${index + 1}`;
  row.append(field(cue, "start", `Start of ${name}, in seconds`), field(cue, "end", `End of ${name}, in seconds`), field(cue, "text", `Words of ${name}`));
  return row;
}

function showCue() {
  const now = player.currentTime;
  setText($("file-caption"), draft.cues.findLast(({ start, end }) => start <= now && now < end + LINGER_SECONDS)?.text ?? "");
}

function show(video, shown) {
  [file, draft] = [video, shown];
  const { cues, name } = draft;
  $("cues").replaceChildren(...cues.map(drawCue));
  $("downloads").hidden = $("cue-help").hidden = !cues.length;
  $("no-cues").hidden = cues.length > 0;
  $("file-caption").hidden = !file;
  $("file-status").textContent = !name ? "" : !file ? `${name}: choose the video again to play it.` : cues.length ? name : `${name}: the lips say nothing.`;
  if (!file) $("face-choice").hidden = true;
  $("face").value = draft.face ?? "";
  markCurrent(draft.id);
  play(player, file);
  showCue();
}

// What is shown stays until there is something to replace it.
async function read(chosen, face) {
  if (!chosen) return;
  const status = $("file-status").textContent, sound = state.can_listen && $("file-sound").checked;
  $("file-status").textContent = `Reading ${chosen.name}…`;
  $("cues").inert = true;
  const own = request = save().then(() => ask("transcribe", chosen, { name: chosen.name, sound, ...(face && { face }) }));
  const answer = await own.catch((error) => {
    if (request !== own) return;
    [$("file-status").textContent, $("cues").inert] = [status, false];
    throw error;
  });
  if (request !== own) return;
  $("cues").inert = false;
  if (!face) {
    const options = Array.from({ length: answer.faces }, (_, n) => new Option(`face ${n + 1} from the left`, n + 1));
    $("face").replaceChildren(new Option("the largest face", ""), ...options);
    $("face-choice").hidden = answer.faces < 2;
  }
  show(chosen, answer);
}

async function openDraft(id) {
  await save();
  const videoOf = (name) => name?.split("-")[0];
  show(videoOf(id) === videoOf(draft.id) ? file : undefined, await ask(`drafts/${id}`));
}

function forgetDraft(id) {
  if (id !== draft.id) return;
  if (file) return read(file, draft.face);
  show(undefined, { cues: [] });
}

async function download(form) {
  const texts = await ask("subtitles", { cues: draft.cues.map(({ start, end, text }) => [start, end, text]) });
  const link = Object.assign(element("a"), { download: `${draft.name.replace(/\.[^.]*$/, "")}.${form}` });
  link.href = URL.createObjectURL(new Blob([texts[form]], { type: "text/plain" }));
  link.click();
  URL.revokeObjectURL(link.href);
}

function cannotPlay() {
  player.pause();
  player.hidden = $("file-caption").hidden = true;
  if (draft.cues.length) $("file-status").textContent = `${file.name}: this browser cannot play it, but its subtitles are ready.`;
}

$("chooser").onchange = explained(() => {
  const [chosen] = $("chooser").files;
  $("chooser").value = "";  // Or choosing the same file again would be no change.
  return read(chosen);
});
onState(() => ($("file-sound-choice").hidden = !state.can_listen));
$("face").onchange = $("file-sound").onchange = explained(() => read(file, $("face").value));
for (const chooser of $("downloads").children) chooser.onclick = explained(() => download(chooser.dataset.form));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (location.hash === "#file") explained(read)(event.dataTransfer.files[0]);
};
player.ontimeupdate = showCue;
player.onerror = () => player.hasAttribute("src") && cannotPlay();
// A browser that knows only the sound's format plays that, under an empty picture.
player.onloadedmetadata = () => player.videoWidth || cannotPlay();

connectDrafts(openDraft, forgetDraft);

export async function enter() {
  await useCamera();
  if (!draft.id && !request && state.drafts.length) await openDraft(state.drafts[0].id);
}

export const leave = () => player.pause();

// File: a video in, and subtitles to correct and download.

import { useCamera } from "./camera.js";
import { $, ask, element, explained, play, setText } from "./page.js";
import { onState, state } from "./state.js";

// A caption stays a little after its last word, to be read.
const LINGER_SECONDS = 1.5;
const player = $("player");
let file, request, cues = [];

function field(cue, place, label) {
  const input = Object.assign(element("input"), { value: cue[place], ariaLabel: label });
  if (place < 2) Object.assign(input, { type: "number", min: 0, step: "any" });
  input.oninput = () => ((cue[place] = place < 2 ? input.valueAsNumber : input.value), showCue());
  input.onfocus = () => player.hidden || (player.pause(), (player.currentTime = cue[0] || 0));
  return input;
}

function drawCue(cue, index) {
  const row = element("li"), name = `subtitle ${index + 1}`;
  row.append(field(cue, 0, `Start of ${name}, in seconds`), field(cue, 1, `End of ${name}, in seconds`), field(cue, 2, `Words of ${name}`));
  return row;
}

function showCue() {
  const now = player.currentTime;
  setText($("file-caption"), cues.findLast(([start, end]) => start <= now && now < end + LINGER_SECONDS)?.[2] ?? "");
}

function showResult(video, found) {
  cues = found;
  $("cues").replaceChildren(...cues.map(drawCue));
  $("downloads").hidden = $("cue-help").hidden = !cues.length;
  $("no-cues").hidden = cues.length > 0;
  $("file-caption").hidden = !video;
  play(player, video);
  showCue();
}

async function read(chosen, face) {
  if (!chosen) return;
  file = chosen;
  showResult(null, []);
  $("face-choice").hidden = !face;
  $("file-status").textContent = `Reading ${file.name}…`;
  const own = request = ask("transcribe", file, { name: file.name, sound: state.can_listen && $("file-sound").checked, ...(face && { face }) });
  const answer = await own.catch((error) => {
    if (request !== own) return;
    $("file-status").textContent = "";
    throw error;
  });
  if (request !== own) return;
  if (!face) {
    const options = Array.from({ length: answer.faces }, (_, n) => new Option(`face ${n + 1} from the left`, n + 1));
    $("face").replaceChildren(new Option("the largest face", ""), ...options);
    $("face-choice").hidden = answer.faces < 2;
  }
  $("file-status").textContent = answer.cues.length ? file.name : `${file.name}: the lips say nothing.`;
  showResult(file, answer.cues);
}

async function download(form) {
  const texts = await ask("subtitles", { cues });
  const link = Object.assign(element("a"), { download: `${file.name.replace(/\.[^.]*$/, "")}.${form}` });
  link.href = URL.createObjectURL(new Blob([texts[form]], { type: "text/plain" }));
  link.click();
  URL.revokeObjectURL(link.href);
}

function cannotPlay() {
  player.pause();
  player.hidden = $("file-caption").hidden = true;
  if (cues.length) $("file-status").textContent = `${file.name}: this browser cannot play it, but its subtitles are ready.`;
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

export const enter = () => useCamera();
export const leave = () => player.pause();

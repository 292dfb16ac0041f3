// File: a video in, captions and subtitles out.

import { $, ask, element, explained, play, segmentLine, sentences, showCaption } from "./page.js";

// A caption stays a little after its last word, to be read.
const LINGER_SECONDS = 1.5;

let file, segments = [];

function download(form, text) {
  const link = element("a", `Download ${form.toUpperCase()}`);
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = `${file.name.replace(/\.[^.]*$/, "")}.${form}`;
  return link;
}

async function read(chosen, face) {
  if (!chosen) return;
  [file, segments] = [chosen, []];
  for (const link of $("downloads").children) URL.revokeObjectURL(link.href);
  $("downloads").replaceChildren();
  $("file-text").hidden = true;
  $("file-status").textContent = `Reading ${file.name}…`;
  const answer = await ask("transcribe", face ? { face } : {}, file).finally(() => ($("file-status").textContent = ""));
  if (file !== chosen || location.hash !== "#file") return;
  segments = sentences(answer.segments);
  if (!face) {
    const options = Array.from({ length: answer.faces }, (_, n) => new Option(`face ${n + 1} from the left`, n + 1));
    $("face").replaceChildren(new Option("the largest face", ""), ...options);
    $("face-choice").hidden = answer.faces < 2;
  }
  $("file-status").textContent = segments.length ? file.name : `${file.name}: the lips say nothing.`;
  $("downloads").append(...["srt", "vtt", "txt"].map((form) => download(form, answer[form])));
  $("file-text").replaceChildren(...segments.map(segmentLine));
  $("file-text").hidden = $("caption").hidden = false;
  play(file);
}

$("chooser").onchange = explained(() => read($("chooser").files[0]));
$("face").onchange = explained(() => read(file, $("face").value));
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (location.hash === "#file") explained(read)(event.dataTransfer.files[0]);
};
$("player").ontimeupdate = () => {
  const now = $("player").currentTime;
  const shown = segments.findLast((segment) => segment.start <= now && now < segment.end + LINGER_SECONDS);
  if (location.hash === "#file") showCaption(shown && segmentLine(shown));
};
$("player").onerror = () => {
  if ($("player").hasAttribute("src")) $("file-status").textContent = "This browser cannot play the video, but its subtitles are ready.";
};

export const enter = () => ask("model");

// Live: captions from the camera.

import { startCamera } from "./camera.js";
import { $, ask, element, explained, segmentLine, sentences, showCaption, showProblem } from "./page.js";

function onReply({ segments, partial }) {
  for (const line of sentences(segments).map(segmentLine)) {
    $("transcript").append(line);
    $("transcript").scrollTop = $("transcript").scrollHeight;
    showCaption(line);
  }
  if (partial) showCaption(element("p", `${partial}…`, "partial"));
  else if ($("caption").classList.contains("partial")) showCaption(element("p", "…", "partial"));
}

$("clear").onclick = () => ($("transcript").replaceChildren(), showCaption());
$("copy").onclick = explained(() =>
  navigator.clipboard.writeText([...$("transcript").children].map((line) => line.textContent).join("\n")));

export async function enter() {
  const model = await ask("model");
  if (location.hash !== "#live") return;
  if (model.synthetic) showProblem("This model has only seen the synthetic demo's drawn faces. It cannot read yours.");
  $("caption").hidden = false;
  await startCamera({ read: true, onReply });
}

// One phrase: its words, and its takes to watch or delete.

import { $, apiPath, button, element, explained, fill, play, showProblem } from "./page.js";
import { change, onState, state } from "./state.js";

const dialog = $("phrase-dialog");
let shown, deleted = 0;

export function openPhrase(written) {
  [shown, deleted] = [written, 0];
  $("edited").value = written;
  dialog.showModal();
  draw();
}

function drawTake({ id, odd, usable, has_video }, index) {
  const row = element("li"), name = `Take ${index + 1}`;
  const note = !usable ? ": cannot be used" : odd ? ": unlike the others" : !has_video ? ": no video here" : "";
  row.append(
    element("span", name + note, note && "wanting"),
    ...(has_video ? [button("Watch", () => play($("watched"), apiPath(`takes/${id}`)), `Watch ${name}`)] : []),
    button("Delete", () => step(+1, "takes/delete", { take: id }), `Delete ${name}`),
  );
  return row;
}

async function step(count, route, body) {
  play($("watched"), null);
  await change(route, body);
  deleted += count;
  draw();
}

function draw() {
  if (!dialog.open) return;
  fill($("takes"), state.phrases.find((phrase) => phrase.written === shown)?.takes ?? [], drawTake);
  $("undo-take").hidden = !deleted;
}

onState(draw);
dialog.onclose = () => play($("watched"), null);
$("watched").onerror = () => {
  play($("watched"), null);
  showProblem("This browser cannot play that take. It is still used for reading.");
};
$("undo-take").onclick = explained(() => step(-1, "undo"));
$("edit-form").onsubmit = explained(async () => {
  if ($("edited").value !== shown) await change("phrases/edit", { old: shown, written: $("edited").value });
  dialog.close();
});
$("delete-phrase").onclick = explained(async () => {
  await change("phrases/delete", { written: shown });
  dialog.close();
  $("undo").focus();
});

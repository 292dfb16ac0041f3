// Phrases: the list, how ready each one is, and which is to be recorded.

import { useCamera } from "./camera.js";
import { openPhrase } from "./editor.js";
import { $, ask, button, element, explained, fill, plural, setText } from "./page.js";
import { connectRecorder, isIdle, stopRecording } from "./recorder.js";
import { change, onState, state } from "./state.js";

// The user's own pick stays. Otherwise the prompt is the first phrase that needs a take.
let picked, current, suggestions = [];

const unready = () => state.phrases.filter((phrase) => phrase.needs);

function pick(written) {
  if (!isIdle()) return;
  picked = written;
  draw();
  $("take").focus();
}

function status({ needs, takes, alike }) {
  const notes = [needs ? `Needs ${plural(needs, takes.length ? "more take" : "take")}` : `Ready, ${plural(takes.length, "take")}`];
  if (takes.some((take) => take.odd || !take.usable)) notes.push("a take needs a look");
  if (alike.length) notes.push(`looks like ${alike.map((other) => `“${other}”`).join(" and ")}`);
  return notes.join(" · ");
}

function drawPhrase(phrase) {
  const row = element("li"), chooser = button("", () => pick(phrase.written));
  chooser.append(element("strong", phrase.written), element("span", status(phrase), phrase.needs || phrase.alike.length ? "wanting" : "ready"));
  if (phrase.isCurrent) chooser.ariaCurrent = "true";
  row.append(chooser, button("Edit", () => openPhrase(phrase.written), `Edit ${phrase.written}`));
  return row;
}

function progress(phrase) {
  if (state.teaching) return "Learning from your takes…";
  if (!phrase) return "Add a phrase, then mouth it three times.";
  if (phrase.needs) return `${plural(phrase.needs, "take")} to go. Rest your lips before and after the phrase.`;
  return unready().length ? "This phrase is ready." : "All your phrases are ready. Open Live to use them.";
}

function draw() {
  const named = (written) => state.phrases.find((phrase) => phrase.written === written);
  if (isIdle()) current = (named(picked) ?? unready()[0] ?? named(current) ?? state.phrases[0])?.written;
  setText($("prompt"), current ?? "No phrases yet");
  setText($("progress"), progress(named(current)));
  $("next").hidden = !isIdle() || Boolean(named(current)?.needs) || !unready().length;
  fill($("phrases"), state.phrases.map((phrase) => ({ ...phrase, isCurrent: phrase.written === current })), drawPhrase);
  fill($("suggestions"), suggestions.filter((text) => !named(text)), (text) => button(text, () => add(text), `Add ${text}`));
}

async function add(written) {
  if (!unready().length) picked = undefined;
  await change("phrases/add", { written });
}

onState(draw);
connectRecorder(() => current, draw);
$("next").onclick = () => pick(undefined);
$("phrase-form").onsubmit = explained(async () => {
  await add($("new-phrase").value);
  $("new-phrase").value = "";
});

export async function enter() {
  const camera = useCamera({ read: false });
  if (!suggestions.length) {
    $("starters").open = !state.phrases.length;
    suggestions = await ask("suggestions");
    draw();
  }
  await camera;
}

export const leave = stopRecording;

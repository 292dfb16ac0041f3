// Speaking aloud. A voice that is not on this machine would send the words elsewhere.

import { $, explained, fill } from "./page.js";
import { change, onState, state } from "./state.js";

const voices = () => (globalThis.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService);

function chosenVoice() {
  const language = navigator.language.split("-")[0];
  return voices().find((voice) => voice.voiceURI === state.voice)
    ?? voices().find((voice) => voice.default)
    ?? voices().find((voice) => voice.lang.split(/[-_]/)[0] === language)
    ?? voices()[0];
}

export function speak(text) {
  const voice = chosenVoice();
  if (!voice) return;
  // Some systems obey markup, or commands in double brackets.
  const utterance = new SpeechSynthesisUtterance(text.replace(/[<>[\]]/g, " "));
  speechSynthesis.speak(Object.assign(utterance, { voice, lang: voice.lang }));
}

export const hush = () => globalThis.speechSynthesis?.cancel();

function draw() {
  if (!state) return;
  fill($("voice"), voices().map((voice) => [`${voice.name} (${voice.lang})`, voice.voiceURI]), (pair) => new Option(...pair));
  $("voice").value = chosenVoice()?.voiceURI ?? "";
  $("no-voice").hidden = voices().length > 0;
  $("voice-choice").hidden = voices().length === 0;
  $(state.confirm ? "confirm" : "at-once").checked = true;
}

onState(draw);
globalThis.speechSynthesis?.addEventListener("voiceschanged", draw);
$("voice").onchange = $("confirm").onchange = $("at-once").onchange =
  explained(() => change("speech", { confirm: $("confirm").checked, voice: $("voice").value }));

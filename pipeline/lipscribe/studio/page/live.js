// Live: each reading is shown, and is spoken if it is sure or the user says so.

import { sendSound, useCamera } from "./camera.js";
import { listen } from "./microphone.js";
import { $, button, element, explained, fill, setText, showProblem } from "./page.js";
import { hush, speak } from "./speech.js";
import { change, onState, refresh, state } from "./state.js";

const UNREADABLE = "[unreadable]", SHOWN_LINES = 100;
let latest, correcting, listening;

function idleCaption() {
  if (state.teaching && !state.model) return "Learning from your takes…";
  return state.model ? "Mouth a phrase" : "Record a phrase first";
}

function show(line) {
  latest = line;
  const text = !line ? idleCaption() : line.text === UNREADABLE ? "Not sure. Was it one of these?" : line.text;
  // A new node is announced even if it has the same words as the last.
  $("caption").replaceChildren(element("span", text));
  $("caption").className = `caption ${!line ? "quiet" : line.sure ? "" : "unsure"}`;
  const answers = !line ? [] : [...(line.sure ? ["speak"] : line.choices.keys()), ...(line.has_video ? ["correct"] : [])];
  fill($("answers"), answers.map((kind) => [kind, line.id, line.text]), ([kind]) => answer(kind, line));
}

function answer(kind, line) {
  if (kind === "correct") return button("I said this…", () => correct(line));
  if (kind === "speak") return Object.assign(button("Speak it", () => speak(line.text)), { className: "primary" });
  const written = line.choices[kind];
  return Object.assign(button(written, () => settle("said/choose", line, written)), { className: "primary" });
}

async function settle(route, line, written) {
  const isNews = !line.sure || line.text !== written;
  if (isNews && line.id === latest?.id && !(state.confirm && route === "said/correct")) speak(written);
  await change(route, { line: line.id, written });
  if (line.id === latest?.id) show(state.said.find((said) => said.id === line.id));
}

function correct(line) {
  correcting = line;
  hush();
  const choices = new Set([...(line.sure ? [line.text] : []), ...line.choices, ...state.phrases.map((phrase) => phrase.written)]);
  $("said-choices").replaceChildren(...[...choices].map((written) => button(written, () => keep(written))));
  $("said-text").value = "";
  $("said-dialog").showModal();
}

async function keep(written) {
  $("said-dialog").close();
  await settle("said/correct", correcting, written);
}

function drawLine(line) {
  const row = element("li");
  row.append(element("span", line.text, line.sure ? "" : "unsure"));
  if (line.heard) row.append(element("span", " (heard, not seen)", "unsure"));
  if (line.has_video) row.append(button("Correct", () => correct(line), `Correct ${line.text}`));
  return row;
}

function draw() {
  const list = $("transcript"), isAtEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 5;
  fill(list, state.said.slice(-SHOWN_LINES), drawLine);
  if (isAtEnd) list.scrollTop = list.scrollHeight;
  $("live-sound-choice").hidden = !state.can_listen && !listening;
  if (!latest && $("caption").textContent !== idleCaption()) show();
}

function onReply({ lines, partial }) {
  setText($("partial"), partial && `${partial}…`);
  for (const line of lines) {
    show(line);
    if (line.sure && !state.confirm && !$("said-dialog").open) speak(line.text);
  }
  if (lines.length) refresh().catch((error) => showProblem(error.message));
}

onState(draw);
$("said-form").onsubmit = explained(() => $("said-text").value.trim() && keep($("said-text").value.trim()));
$("live-sound").onchange = explained(watch);
$("clear").onclick = explained(async () => (await change("said/clear"), show()));
$("copy").onclick = explained(() => navigator.clipboard.writeText(state.said.map((line) => line.text).join("\n")));

export async function enter() {
  if (state.synthetic) showProblem("This model has only seen the demo's drawn faces. Record your own phrases to be read.");
  $("transcript").scrollTop = $("transcript").scrollHeight;
  await watch();
}

async function watch() {
  leave();
  const sound = state.can_listen && $("live-sound").checked;
  listening = sound ? listen(sendSound) : undefined;
  await Promise.all([
    useCamera({ read: true, sound, onReply }),
    listening?.catch((error) => {
      $("live-sound").checked = false;
      throw error;
    }),
  ]);
}

export function leave() {
  listening?.then((stop) => stop(), () => {});
  listening = undefined;
}

// A mode that is left is only hidden, so that nothing in it is lost.

import * as file from "./file.js";
import * as live from "./live.js";
import { $, explained, setText } from "./page.js";
import { findPerson } from "./people.js";
import * as record from "./phrases.js";
import "./published.js";
import { change, onState, refresh } from "./state.js";
import "./training.js";

const MODES = { record, live, file };
const wantedMode = () => (Object.hasOwn(MODES, location.hash.slice(1)) ? location.hash.slice(1) : "record");

const switchMode = explained(async () => {
  const name = wantedMode();
  MODES[document.body.dataset.mode]?.leave?.();
  document.body.dataset.mode = name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  await findPerson();
  await refresh();
  if (name === wantedMode()) await MODES[name].enter();
});

onState(({ undo, notice }) => {
  $("notice").hidden = !notice;
  setText($("notice-text"), notice);
  $("last-change").hidden = !undo;
  setText($("change"), undo ?? "");
});
$("undo").onclick = explained((event) => event.detail > 1 || change("undo"));
$("dismiss").onclick = explained(() => change("notice/dismiss"));
window.onhashchange = switchMode;
switchMode();

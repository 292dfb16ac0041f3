// Corrections are saved as they are typed, and listed by their videos.

import { $, ask, button, element, fill } from "./page.js";
import { change, onState, state } from "./state.js";

const unsaved = new Set();
let saving, onOpen, onDiscard, current;

export function connectDrafts(open, discard) {
  [onOpen, onDiscard] = [open, discard];
}

// One request at a time, so that an earlier state never arrives after a later one.
export function save(draft) {
  if (draft) unsaved.add(draft);
  return (saving ??= saveAll().finally(() => (saving = undefined)));
}

async function saveAll() {
  for (const draft of unsaved) {
    unsaved.delete(draft);
    try {
      state.drafts = (await ask("drafts/save", { draft })).drafts;
    } catch (error) {
      unsaved.add(draft);
      throw error;
    }
    draw();
  }
}

export function markCurrent(id) {
  current = id;
  draw();
}

async function discard(id) {
  await save();
  await change("drafts/delete", { draft: id });
  await onDiscard(id);
}

function drawDraft({ id, name, face, isCurrent }) {
  const row = element("li"), title = face ? `${name}, face ${face}` : name;
  const opener = button(title, () => onOpen(id), `Open the corrections of ${title}`);
  if (isCurrent) opener.ariaCurrent = "true";
  row.append(opener, button("Discard", () => discard(id), `Discard the corrections of ${title}`));
  return row;
}

function draw() {
  $("saved").hidden = !state.drafts.length;
  fill($("drafts"), state.drafts.map((draft) => ({ ...draft, isCurrent: draft.id === current })), drawDraft);
}

onState(draw);
window.addEventListener("beforeunload", (event) => (saving || unsaved.size) && event.preventDefault());

// Whose page this is. Changing person loads the page anew, so nothing of one stays for another.

import { $, addressOf, ask, button, explained, fill, person, setText } from "./page.js";
import { change, onState, state } from "./state.js";

const dialog = $("person-dialog");

// An address without a name opens the last person's page. One with a name that has gone opens
// no one's by itself.
export async function findPerson() {
  if (state) return;
  const { people, first } = await ask("people");
  if (!person()) history.replaceState(null, "", addressOf(first));
  if (people.includes(person())) return;
  drawPeople(people);
  $("rename-form").hidden = true;
  $("person").hidden = false;
  dialog.showModal();
}

async function choose(name) {
  const chosen = await ask("people/choose", { name });
  if (chosen.person === state?.person) dialog.close();
  else location.assign(addressOf(chosen.person));
}

function drawPeople(people) {
  fill($("people"), people.map((name) => [name, name === person()]), ([name, isCurrent]) =>
    Object.assign(button(name, () => choose(name)), isCurrent && { className: "primary", ariaCurrent: "true" }));
}

onState(() => {
  if (state.person !== person()) history.replaceState(null, "", addressOf(state.person));
  document.title = `${state.person} · lipscribe studio`;
  setText($("person-name"), state.person);
  $("person").hidden = false;
  drawPeople(state.people);
});

$("person").onclick = () => {
  [$("new-name").value, $("new-person").value] = [person(), ""];
  dialog.showModal();
};
$("add-person-form").onsubmit = explained(() => choose($("new-person").value));
$("rename-form").onsubmit = explained(async () => {
  await change("people/rename", { name: $("new-name").value });
  dialog.close();
});

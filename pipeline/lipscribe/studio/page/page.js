// What all modes share. Users' text only ever goes into textContent and attributes.

export const $ = (id) => document.getElementById(id);
export const STOPPED = "The studio has stopped. Start it again, and use the page that it opens.";
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className, dir: "auto" });
}

export function button(text, action, label = "") {
  const made = element("button", text);
  if (label) made.ariaLabel = label;
  made.onclick = explained(action);
  return made;
}

// A screen reader announces a text that is set again, even if it is the same.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Draws a list again only if it has changed, and keeps the keyboard's place in it.
export function fill(list, items, draw) {
  const key = JSON.stringify(items);
  if (list.drawnFor === key) return;
  const controls = () => [...list.querySelectorAll("button")];
  const place = controls().indexOf(document.activeElement);
  list.drawnFor = key;
  list.replaceChildren(...items.map(draw));
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus();
}

export function showProblem(message = "") {
  for (const place of document.querySelectorAll("#problem, .problem")) setText(place, "");
  (document.querySelector("dialog[open] .problem") ?? $("problem")).textContent = message;
}

// Its message is written for the user.
export class Problem extends Error {}

// Wraps a handler so that whatever goes wrong is shown on the page.
export const explained = (action) => async (...values) => {
  if (values[0]?.type === "submit") values[0].preventDefault();
  showProblem();
  try {
    await action(...values);
  } catch (error) {
    console.error(error);
    showProblem(error instanceof Problem ? error.message : "Something went wrong. Reload the page, and try again.");
  }
};

// Whose page this is. It stands in the address, so each tab has its own, also after a reload.
export const person = () => new URLSearchParams(location.search).get("person");
export const addressOf = (name) => `/?${new URLSearchParams({ person: name })}${location.hash}`;
export const apiPath = (route, query = {}) => `/api/${route}?${new URLSearchParams({ ...query, person: person() ?? "" })}`;

// Without a body it is a GET. A body is a file, or else is sent as JSON.
export async function ask(route, body = undefined, query = {}) {
  const request = body === undefined ? {}
    : body instanceof Blob ? { method: "POST", body }
    : { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(apiPath(route, query), request).catch(() => {
    throw new Problem(STOPPED);
  });
  if (response.status === 403) throw new Problem(STOPPED);
  const answer = await response.json();
  if (!response.ok) throw new Problem(answer.error ?? "The studio could not do that. Check what you entered.");
  return answer;
}

export function play(player, source) {
  URL.revokeObjectURL(player.src);
  player.hidden = !source;
  if (source) player.src = source instanceof Blob ? URL.createObjectURL(source) : source;
  else player.removeAttribute("src");
  player.load();
  // A format that the browser cannot show is reported by the player's error event.
  if (source && player.checkVisibility()) player.play().catch(() => {});
}

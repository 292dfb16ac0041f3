// What all three modes share. Users' text only ever goes into textContent.

export const $ = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function showProblem(message = "") {
  $("problem").textContent = message;
  $("problem").hidden = !message;
}

// Wraps a handler so that whatever goes wrong is shown on the page.
export const explained = (action) => async (...values) => {
  showProblem();
  try {
    await action(...values);
  } catch (error) {
    showProblem(error.message);
  }
};

export const STOPPED = "The studio has stopped. Run `lipscribe studio` again, and reload this page.";

export async function ask(route, query = {}, body = undefined) {
  const url = `/api/${route}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { method: body === undefined ? "GET" : "POST", body }).catch(() => {
    throw new Error(STOPPED);
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error ?? "The studio refused that request.");
  return answer;
}

// A sentence comes as several segments where only a part of it could be read.
export function sentences(segments) {
  const found = [];
  for (const { start, end, written, readable, continues } of segments) {
    const caption = written || "[unreadable]", last = found.at(-1);
    if (continues && last) Object.assign(last, { end, text: `${last.text} ${caption}`, readable: last.readable || readable });
    else found.push({ start, end, text: caption, readable });
  }
  return found;
}

export function segmentLine(sentence) {
  return element("p", sentence.text, sentence.readable ? "" : "unreadable");
}

export function showCaption(line) {
  $("caption").textContent = line?.textContent ?? "";
  $("caption").className = `caption ${line?.className ?? ""}`;
}

export function play(blob) {
  const player = $("player");
  URL.revokeObjectURL(player.src);
  player.hidden = !blob;
  if (blob) player.src = URL.createObjectURL(blob);
  else player.removeAttribute("src");
  player.load();
  // A format that the browser cannot show is reported by the player's error event.
  if (blob) player.play().catch(() => {});
}

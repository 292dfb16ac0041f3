// The server's state, which every change returns whole.

import { ask, showProblem } from "./page.js";

const POLL_MS = 1000;
const listeners = [];
let timer, asked = 0, shown = 0;

export let state;
export const onState = (listener) => listeners.push(listener);

export async function change(route, body = {}, query = {}) {
  await receive(ask(route, body, query));
}

export async function refresh() {
  const number = ++asked;
  const answer = await ask("state");
  if (number > shown) await receive(answer);
}

async function receive(answer) {
  state = await answer;
  shown = asked;
  if (state.problem) showProblem(state.problem);
  listeners.forEach((listener) => listener(state));
  clearTimeout(timer);
  if (state.teaching || state.comparing || state.training?.running || state.published?.running) {
    timer = setTimeout(() => refresh().catch((error) => showProblem(error.message)), POLL_MS);
  }
}

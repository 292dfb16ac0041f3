// The published model: offered where nothing reads sentences, and marked while it is unchecked.

import { $, explained, setText } from "./page.js";
import { change, onState } from "./state.js";

onState(({ published, unchecked }) => {
  $("unchecked").hidden = !unchecked;
  $("when").hidden = unchecked;
  $("published").hidden = !published;
  if (!published) return;
  setText($("offer"), published.offer);
  setText($("fetch"), published.action);
  setText($("fetch-status"), published.label);
  $("fetch").hidden = published.running;
  Object.assign($("fetched"), { hidden: !published.running, value: published.share });
});

$("fetch").onclick = explained(() => change("published/fetch"));

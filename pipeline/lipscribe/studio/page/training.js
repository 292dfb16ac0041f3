// Full training, and the choice between its model and the takes.

import { $, explained, setText } from "./page.js";
import { change, onState, state } from "./state.js";

onState(({ model, models, trained_name, comparison, training }) => {
  setText($("model").options[1], trained_name);
  $("reading").hidden = models.length < 2 && !training;
  $("reading").dataset.on = models.length < 2 ? "record live" : "record live file";
  $("model-choice").hidden = models.length < 2;
  $("model").value = model;
  setText($("comparison"), comparison);
  $("training").hidden = !training;
  if (!training) return;
  setText($("train"), training.running ? "Cancel training" : "Start full training");
  setText($("training-status"), training.label);
  Object.assign($("trained"), { hidden: !training.running, value: training.share });
});

$("model").onchange = explained(() => change("model", { kind: $("model").value }));
$("train").onclick = explained((event) => event.detail > 1 || change(state.training.running ? "training/cancel" : "training/start"));

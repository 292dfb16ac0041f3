import { stopCamera } from "./camera.js";
import * as file from "./file.js";
import * as live from "./live.js";
import { $, explained, showCaption } from "./page.js";
import * as record from "./record.js";

const MODES = { record, live, file };

const switchMode = explained(async () => {
  const name = Object.hasOwn(MODES, location.hash.slice(1)) ? location.hash.slice(1) : "record";
  stopCamera();
  record.leave();
  showCaption();
  $("caption").hidden = true;
  for (const link of document.querySelectorAll("nav a")) {
    const chosen = link.hash === `#${name}`;
    link.ariaCurrent = chosen ? "page" : null;
    $(`${link.hash.slice(1)}-panel`).hidden = !chosen;
  }
  await MODES[name].enter();
});

window.onhashchange = switchMode;
switchMode();

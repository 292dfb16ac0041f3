// The camera: its preview, and its frames sent to the server as grey pixels.

import { $, STOPPED, showProblem } from "./page.js";

const HEADER_BYTES = 12;
const LONGEST_SIDE = 640;
// Frames are dropped rather than queued, so that captions never fall behind.
const MOST_UNANSWERED = 4;
const REFUSALS = {
  NotAllowedError: "The browser was not allowed to use the camera or microphone. Allow it by the icon in the address bar, then reload.",
  NotFoundError: "No camera or microphone was found. Plug one in, then reload.",
  NotReadableError: "Another program is using the camera. Close it, then reload.",
};

let stopCurrent = () => {};

export function stopCamera() {
  stopCurrent();
  $("camera").hidden = true;
}

export async function startCamera({ read = false, audio = false, onReply = () => {} }) {
  stopCamera();
  let stopped = false;
  stopCurrent = () => (stopped = true);
  const video = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 25 } };
  const media = await navigator.mediaDevices.getUserMedia({ video, audio }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? `The camera could not start: ${error.message}`);
  });
  const release = () => media.getTracks().forEach((track) => track.stop());
  if (stopped) return release();

  const socket = new WebSocket(`ws://${location.host}/api/camera?read=${read}`);
  stopCurrent = () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
    release();
  };
  const preview = $("preview");
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  let unanswered = 0;
  socket.onclose = () => showProblem(STOPPED);
  socket.onmessage = (event) => {
    const reply = JSON.parse(event.data);
    unanswered -= 1;
    if (reply.error) {
      socket.onclose = null;
      return showProblem(reply.error);
    }
    if ($("hint").textContent !== reply.hint) $("hint").textContent = reply.hint;
    $("mouth").setAttribute("points", (reply.box ?? []).join(" "));
    onReply(reply);
  };
  const onFrame = (_, frame) => {
    if (socket.readyState > WebSocket.OPEN) return;
    preview.requestVideoFrameCallback(onFrame);
    if (socket.readyState !== WebSocket.OPEN || unanswered >= MOST_UNANSWERED) return;
    unanswered += 1;
    socket.send(greyFrame(preview, context, frame.mediaTime));
  };
  preview.srcObject = media;
  preview.requestVideoFrameCallback(onFrame);
  $("camera").hidden = false;
  await preview.play();
  return media;
}

function greyFrame(preview, context, seconds) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(preview.videoWidth, preview.videoHeight));
  const width = Math.round(preview.videoWidth * scale);
  const height = Math.round(preview.videoHeight * scale);
  if (context.canvas.width !== width || context.canvas.height !== height) {
    Object.assign(context.canvas, { width, height });
    $("mouth").parentElement.setAttribute("viewBox", `0 0 ${width} ${height}`);
  }
  context.drawImage(preview, 0, 0, width, height);
  const colour = context.getImageData(0, 0, width, height).data;
  const message = new Uint8Array(HEADER_BYTES + width * height);
  const header = new DataView(message.buffer);
  header.setFloat64(0, seconds, true);
  header.setUint16(8, width, true);
  header.setUint16(10, height, true);
  for (let from = 0, to = HEADER_BYTES; to < message.length; from += 4, to += 1) {
    message[to] = (77 * colour[from] + 150 * colour[from + 1] + 29 * colour[from + 2]) >> 8;
  }
  return message;
}

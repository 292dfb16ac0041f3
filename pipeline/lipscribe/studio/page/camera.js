// The camera: its preview, and its frames sent to the server as grey pixels.

import { $, STOPPED, apiPath, explained, setText, showProblem } from "./page.js";

const HEADER_BYTES = 12;
const LONGEST_SIDE = 640;
// Frames are dropped rather than queued, so that captions never fall behind.
const MOST_UNANSWERED = 6, MOST_QUEUED_BYTES = 4_000_000;
const PACE_MS = 3000, LEAST_FRAMES_A_SECOND = 9;
const TOO_SLOW = "This computer cannot keep up, and may miss words. Close other programs.";
const UNPLUGGED = "The camera was unplugged or switched off. Connect it again.";
const REFUSALS = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it by the icon in the address bar.",
  NotFoundError: "No camera was found. Plug one in.",
  NotReadableError: "Another program is using the camera. Close that program.",
};

const preview = $("preview");
const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
let media, opening, socket, wanted, unanswered = 0, answered = 0, isSlow = false;

export const cameraTrack = () => media?.getVideoTracks()[0];

// `use` has `read`, `sound` and `onReply`. Without it, the camera is switched off.
export async function useCamera(use) {
  wanted = use;
  disconnect();
  if (!use) return release();
  await (opening ??= open().finally(() => (opening = undefined)));
  if (!wanted) release();
  else if (wanted === use && media) connect(use);
}

async function open() {
  if (media) return;
  try {
    const video = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 25 } };
    media = await navigator.mediaDevices.getUserMedia({ video });
  } catch (error) {
    return lost(REFUSALS[error.name] ?? "The camera could not start. Check that it is connected.");
  }
  cameraTrack().addEventListener("ended", () => lost(UNPLUGGED));
  $("camera").classList.remove("off");
  $("no-camera").hidden = true;
  preview.srcObject = media;
  preview.play().catch(() => {});
}

function lost(reason) {
  disconnect();
  release();
  $("camera").classList.add("off");
  $("no-camera").hidden = false;
  $("why-no-camera").textContent = reason;
}

function release() {
  media?.getTracks().forEach((track) => track.stop());
  media = undefined;
}

function disconnect() {
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = undefined;
}

function connect({ read, sound = false, onReply }) {
  const own = socket = new WebSocket(`ws://${location.host}${apiPath("camera", { read, sound })}`);
  [unanswered, answered, isSlow] = [0, Infinity, false];
  own.onclose = () => (disconnect(), showProblem(STOPPED));
  own.onmessage = (event) => {
    const reply = JSON.parse(event.data);
    if (reply.error) return lost(reply.error);
    unanswered -= 1;
    answered += 1;
    setText($("hint"), isSlow ? TOO_SLOW : reply.hint);
    $("mouth").setAttribute("points", (reply.box ?? []).join(" "));
    onReply?.(reply);
  };
  // A camera's mediaTime may always be zero, and not every browser knows when a frame was taken.
  const onFrame = (now, frame) => {
    if (socket !== own) return;
    preview.requestVideoFrameCallback(onFrame);
    if (own.readyState !== WebSocket.OPEN || unanswered >= MOST_UNANSWERED || !preview.videoWidth) return;
    unanswered += 1;
    own.send(greyFrame((frame.captureTime || now) / 1000));
  };
  preview.requestVideoFrameCallback(onFrame);
}

// A message with no width and height holds sound.
export function sendSound(seconds, samples) {
  if (socket?.readyState !== WebSocket.OPEN || socket.bufferedAmount > MOST_QUEUED_BYTES) return;
  const message = new Uint8Array(HEADER_BYTES + samples.byteLength);
  new DataView(message.buffer).setFloat64(0, seconds, true);
  message.set(new Uint8Array(samples.buffer), HEADER_BYTES);
  socket.send(message);
}

function greyFrame(seconds) {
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

setInterval(() => {
  const isWatched = Boolean(socket && wanted?.read) && !document.hidden;
  isSlow = isWatched && answered < LEAST_FRAMES_A_SECOND * PACE_MS / 1000;
  if (isSlow) setText($("hint"), TOO_SLOW);
  answered = isWatched ? 0 : Infinity;
}, PACE_MS);

$("retry-camera").onclick = explained(() => useCamera(wanted));
navigator.mediaDevices.addEventListener("devicechange", () => wanted && !media && useCamera(wanted));

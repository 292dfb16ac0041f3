// A camera, a microphone, a recorder and voices, on a clock that only the test moves. A frame is
// shown once the last has been answered, so a busy machine changes nothing but the wait.

let clock = 0;
performance.now = () => clock;
window.passTime = (seconds) => (clock += 1000 * seconds);

const bytes = (encoded) => Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
async function until(condition) {
  while (!condition()) await pause(5);
}

const canvas = document.createElement("canvas");
let picture, onFrame, socket;

// A canvas's stream has a frame only when it is drawn on.
setInterval(() => picture && canvas.getContext("2d").drawImage(picture, 0, 0), 40);

window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    socket = this;
  }
};
HTMLVideoElement.prototype.requestVideoFrameCallback = (callback) => (onFrame = callback);
const drawImage = OffscreenCanvasRenderingContext2D.prototype.drawImage;
OffscreenCanvasRenderingContext2D.prototype.drawImage = function (preview, ...place) {
  drawImage.call(this, picture, ...place);
};

window.hold = async (frame) => {
  picture = await createImageBitmap(new Blob([bytes(frame)]));
  if (canvas.width !== picture.width) Object.assign(canvas, { width: picture.width, height: picture.height });
};

window.film = async (frames, rate, samples, isRead) => {
  const isReady = () => socket?.readyState === WebSocket.OPEN && socket.url.includes(`read=${isRead}`);
  await until(() => isReady() && document.getElementById("preview").videoWidth === picture.width);
  const pieces = samples.length ? await heard(samples) : [], started = clock;
  for (const frame of frames) {
    await hold(frame);
    clock += 1000 / rate;
    const answered = new Promise((done) => socket.addEventListener("message", done, { once: true }));
    // As on Safari, where a camera's frames have no clock.
    onFrame(clock, { mediaTime: 0 });
    await answered;
    while (pieces.length && 1000 * (pieces[0][0] + pieces[0][1].length / SAMPLE_RATE) <= clock - started) {
      worklet.port.onmessage({ data: pieces.shift() });
    }
  }
};

// The page's own worklet cuts the sound into pieces, which `film` then hands over in their time.
const SAMPLE_RATE = 16000, SECONDS = 8, RealContext = AudioContext;
let microphone, worklet, input;
window.withMicrophone = () => (microphone = new RealContext().createMediaStreamDestination());
window.AudioContext = class extends OfflineAudioContext {
  constructor() {
    super(1, SECONDS * SAMPLE_RATE, SAMPLE_RATE);
  }
  createMediaStreamSource() {
    return (input = new AudioBufferSourceNode(this));
  }
  close() {}
};
// A blank page, where this runs too, has none.
window.AudioWorkletNode &&= class extends AudioWorkletNode {
  pieces = [];
  constructor(...given) {
    super(...given);
    this.port.onmessage = ({ data }) => this.pieces.push(data);
    worklet = Object.defineProperty(this, "port", { value: {} });
  }
};

async function heard(samples) {
  await until(() => input && socket.url.includes("sound=true") && socket.readyState === WebSocket.OPEN);
  const buffer = new AudioBuffer({ length: SECONDS * SAMPLE_RATE, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  input.buffer = buffer;
  input.start();
  await input.context.startRendering();
  await until(() => worklet.pieces.at(-1)?.[0] > SECONDS - 0.5);
  return worklet.pieces;
}

(navigator.mediaDevices ?? {}).getUserMedia = async ({ video }) => {
  if (!video && microphone) return microphone.stream;
  if (!video) throw new DOMException("No microphone", "NotFoundError");
  canvas.getContext("2d");
  return (window.cameraStream = canvas.captureStream());
};

// It gives the video that the test has put in `nextTake`.
window.RealRecorder = MediaRecorder;
window.MediaRecorder = class {
  static isTypeSupported = () => true;
  start() {
    this.state = "recording";
  }
  stop() {
    this.state = "inactive";
    this.ondataavailable({ data: new Blob([bytes(window.nextTake ?? "")], { type: "video/mp4" }) });
    this.onstop();
  }
};

window.spoken = [];
window.voices = [
  { name: "Cloud", voiceURI: "cloud", lang: "en-US", localService: false, default: true },
  { name: "Here", voiceURI: "here", lang: "en-US", localService: true },
];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
Object.defineProperty(window, "speechSynthesis", {
  value: Object.assign(new EventTarget(), {
    getVoices: () => window.voices,
    speak: ({ text, voice }) => window.spoken.push([text, voice.name]),
    cancel() {},
  }),
});

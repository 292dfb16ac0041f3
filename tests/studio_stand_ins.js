// A camera that plays the frames that a test gives it, and voices that note what they are to say.

const canvas = document.createElement("canvas");
let film = [], started = 0, rate = 15;

setInterval(() => {
  if (!film.length) return;
  const frame = film[Math.min(film.length - 1, Math.floor((performance.now() - started) * rate / 1000))];
  if (canvas.width !== frame.width) Object.assign(canvas, { width: frame.width, height: frame.height });
  canvas.getContext("2d").drawImage(frame, 0, 0);
}, 33);

window.film = async (frames, framesASecond, samples) => {
  const bytes = (frame) => Uint8Array.from(atob(frame), (letter) => letter.charCodeAt(0));
  const loaded = await Promise.all(frames.map((frame) => createImageBitmap(new Blob([bytes(frame)]))));
  if (samples.length) playSound(samples);
  [film, started, rate] = [loaded, performance.now(), framesASecond];
  await new Promise((done) => setTimeout(done, 1000 * frames.length / rate));
};

let microphone;
window.withMicrophone = () => (microphone = new AudioContext().createMediaStreamDestination());

function playSound(samples) {
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: 16000 });
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  const source = new AudioBufferSourceNode(microphone.context, { buffer });
  source.connect(microphone);
  source.start();
}

(navigator.mediaDevices ?? {}).getUserMedia = async ({ video }) => {
  if (!video && microphone) return microphone.stream;
  if (!video) throw new DOMException("No microphone", "NotFoundError");
  canvas.getContext("2d");
  return (window.cameraStream = canvas.captureStream());
};

// As on Safari, where a camera's frames have no clock.
const onFrame = HTMLVideoElement.prototype.requestVideoFrameCallback;
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback) {
  return onFrame.call(this, (now) => callback(now, { mediaTime: 0 }));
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

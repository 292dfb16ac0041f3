// Gathers the microphone's samples into pieces of 80 ms.

const PIECE = 1280;

registerProcessor("pieces", class extends AudioWorkletProcessor {
  piece = new Int16Array(PIECE);
  filled = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.piece[this.filled++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.filled < PIECE) continue;
      this.port.postMessage([currentTime - PIECE / sampleRate, this.piece.slice()]);
      this.filled = 0;
    }
    return true;
  }
});

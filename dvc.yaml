# `fingerprint` runs every time, and writes a file for each stage that changes when that stage's
# code, settings or outside inputs do. Outputs that persist stay until their successors are whole.
vars:
  - format: 4
  # Every video's mouth and voice. `cache: true` lets DVC keep them, and `dvc push` send them.
  - faces_and_voices: &faces_and_voices {cache: false, persist: true}

stages:
  fingerprint:
    desc: Find out which stages are out of date.
    cmd: lipscribe stage fingerprint
    always_changed: true
    outs:
      - data/fingerprints: {cache: false, persist: true}

  fetch:
    desc: Draw the demo, or download the corpus, unless corpus.root names your own copy.
    cmd: lipscribe stage fetch
    deps: [data/fingerprints/fetch.json]
    outs:
      - data/fetched: {cache: false, persist: true}

  prepare:
    desc: List who says what in which file.
    cmd: lipscribe stage prepare
    deps: [data/fingerprints/prepare.json, data/fetched]
    outs:
      - data/manifest.jsonl
      - data/corpus.json
      - reports/prepare.json: {persist: true}

  crop:
    desc: Follow the face and cut out the mouth.
    cmd: lipscribe stage crop
    deps: [data/fingerprints/crop.json, data/manifest.jsonl, data/corpus.json]
    outs:
      - data/crops: *faces_and_voices
      - reports/crop.json: {persist: true}

  align:
    desc: Time each word and phoneme from the sound, and bring that in step with the picture.
    cmd: lipscribe stage align
    deps: [data/fingerprints/align.json, data/manifest.jsonl, data/corpus.json, data/crops,
           language/pronunciations.txt]
    outs:
      - data/alignments.jsonl
      - reports/align.json: {persist: true}

  extract_clips:
    desc: Mark a clip for each phoneme.
    cmd: lipscribe stage extract_clips
    deps: [data/fingerprints/extract_clips.json, data/manifest.jsonl, data/alignments.jsonl, data/crops]
    outs:
      - data/clips

  extract_sounds:
    desc: Keep the sound, frame for frame with the crops.
    cmd: lipscribe stage extract_sounds
    deps: [data/fingerprints/extract_sounds.json, data/manifest.jsonl, data/alignments.jsonl, data/crops]
    outs:
      - data/sounds: *faces_and_voices

  split:
    desc: Set videos aside for validation and test.
    cmd: lipscribe stage split
    deps: [data/fingerprints/split.json, data/clips]
    outs:
      - data/split.json

  train:
    desc: Train the phoneme classifier.
    cmd: lipscribe stage train
    deps: [data/fingerprints/train.json, data/corpus.json, data/crops, data/clips, data/split.json]
    outs:
      - models/stcnn/weights.safetensors
      - models/stcnn/history.json

  train_reader:
    desc: Train the sentence reader.
    cmd: lipscribe stage train_reader
    deps: [data/fingerprints/train_reader.json, data/corpus.json, data/crops, data/clips, data/split.json]
    outs:
      - models/reader_weights/weights.safetensors
      - models/reader_weights/history.json

  train_listener:
    desc: Train the listener under noise, if the corpus has sound.
    cmd: lipscribe stage train_listener
    deps: [data/fingerprints/train_listener.json, data/corpus.json, data/sounds, data/clips, data/split.json]
    outs:
      - models/listener_weights/weights.safetensors
      - models/listener_weights/history.json

  package:
    desc: Add the language, calibrate withholding and confidence, and write the model folder.
    cmd: lipscribe stage package
    deps: [data/fingerprints/package.json, data/corpus.json, data/crops, data/clips, data/split.json,
           data/sounds, models/reader_weights/weights.safetensors,
           models/listener_weights/weights.safetensors, language]
    outs:
      # models/reader is a copy of this, so that no checkout can touch what you add there.
      - data/packaged: {persist: true}

  evaluate:
    desc: Report on the test videos.
    cmd: lipscribe stage evaluate
    deps: [data/fingerprints/evaluate.json, data/corpus.json, data/crops, data/clips, data/split.json,
           data/sounds, data/packaged, models/stcnn/weights.safetensors,
           models/reader_weights/weights.safetensors, models/listener_weights/weights.safetensors]
    outs:
      - reports/metrics.json: {persist: true}
      - reports/word_errors.json: {persist: true}
      - reports/figures: {cache: false, persist: true}
      - reports/plots/confusion.json: {persist: true}
      - reports/plots/curves.json: {persist: true}
    metrics:
      - reports/headline.json: {persist: true}

params:
  - params.yaml

plots:
  - learning curves:
      x: epoch
      y:
        reports/plots/curves.json: [train/loss, val/loss]
  - reports/plots/confusion.json: {template: confusion_normalized, x: read, y: said}
  - reports/figures

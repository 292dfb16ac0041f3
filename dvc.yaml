# Each stage lists the code that it imports; tests/test_stage_code.py keeps the lists whole.
# In a project folder, pipeline/lipscribe is a link to the installed package.
vars:
  - src: pipeline/lipscribe

stages:
  fetch:
    desc: Draw the demo, or download the corpus, unless corpus.root names your own copy.
    cmd: lipscribe stage fetch
    params: [corpus.name, corpus.root, corpus.speakers, corpus.demo_videos]
    deps: [
      "${src}/stages/fetch.py", "${src}/corpora", "${src}/errors.py", "${src}/files.py",
      "${src}/layout.py", "${src}/per_video.py", "${src}/phonetics", "${src}/settings.py",
      "${src}/video/compression.py", "${src}/video/decode.py", "${src}/video/picture.py"]
    outs:
      - data/fetched: {cache: false, persist: true}

  prepare:
    desc: List who says what in which file.
    cmd: lipscribe stage prepare
    params: [corpus, max_skipped]
    deps: [
      "${corpus.root}",
      "${src}/stages/prepare.py", "${src}/corpora", "${src}/errors.py", "${src}/files.py",
      "${src}/layout.py", "${src}/per_video.py", "${src}/phonetics", "${src}/settings.py",
      "${src}/video/compression.py", "${src}/video/decode.py", "${src}/video/picture.py"]
    outs:
      - data/manifest.jsonl
      - data/corpus.json
      - reports/prepare.json

  align:
    desc: Time each word and phoneme from the sound.
    cmd: lipscribe stage align
    params: [align, max_skipped]
    deps: [
      data/manifest.jsonl, data/corpus.json, language/pronunciations.txt,
      "${src}/stages/align.py", "${src}/corpora/facts.py", "${src}/corpora/manifest.py",
      "${src}/corpora/timing.py", "${src}/errors.py", "${src}/files.py", "${src}/layout.py",
      "${src}/per_video.py", "${src}/phonetics", "${src}/settings.py", "${src}/video/decode.py",
      "${src}/video/picture.py"]
    outs:
      - data/alignments.jsonl
      - reports/align.json

  crop:
    desc: Follow the face and cut out the mouth.
    cmd: lipscribe stage crop
    params: [crop, corpus.name, max_skipped]
    deps: [
      data/manifest.jsonl,
      "${src}/stages/crop.py", "${src}/clips/cropping.py", "${src}/clips/store.py",
      "${src}/corpora/manifest.py", "${src}/errors.py", "${src}/files.py", "${src}/layout.py",
      "${src}/per_video.py", "${src}/phonetics/spans.py", "${src}/settings.py", "${src}/video"]
    outs:
      - data/crops
      - reports/crop.json

  extract_clips:
    desc: Mark a clip for each phoneme.
    cmd: lipscribe stage extract_clips
    deps: [
      data/manifest.jsonl, data/alignments.jsonl, data/crops,
      "${src}/stages/extract_clips.py", "${src}/clips/store.py", "${src}/clips/utterances.py",
      "${src}/corpora/manifest.py", "${src}/errors.py", "${src}/files.py", "${src}/layout.py",
      "${src}/phonetics/phonemes.py", "${src}/phonetics/spans.py", "${src}/settings.py",
      "${src}/video/detectors.py", "${src}/video/picture.py", "${src}/video/regions.py"]
    outs:
      - data/clips

  split:
    desc: Set videos aside for validation and test.
    cmd: lipscribe stage split
    params: [split]
    deps: [
      data/clips,
      "${src}/stages/split.py", "${src}/clips/splits.py", "${src}/clips/utterances.py",
      "${src}/errors.py", "${src}/files.py", "${src}/layout.py", "${src}/phonetics/phonemes.py",
      "${src}/phonetics/spans.py", "${src}/settings.py"]
    outs:
      - data/split.json

  train:
    desc: Train the phoneme classifier.
    cmd: lipscribe stage train
    params: [train, subset, hardware]
    deps: [
      data/corpus.json, data/crops, data/clips, data/split.json,
      "${src}/stages/train.py", "${src}/clips/dataset.py", "${src}/clips/phoneme_batches.py",
      "${src}/clips/splits.py", "${src}/clips/store.py", "${src}/clips/utterances.py",
      "${src}/clips/views.py", "${src}/corpora/facts.py", "${src}/errors.py", "${src}/files.py",
      "${src}/layout.py", "${src}/networks/stcnn.py", "${src}/networks/weights.py",
      "${src}/phonetics", "${src}/settings.py", "${src}/tracking/runs.py",
      "${src}/tracking/stage_runs.py", "${src}/tracking/store.py", "${src}/training/accuracy.py",
      "${src}/training/nesterov.py", "${src}/training/stcnn_module.py",
      "${src}/training/trainer.py", "${src}/video/detectors.py", "${src}/video/picture.py",
      "${src}/video/regions.py"]
    outs:
      - models/stcnn

  train_reader:
    desc: Train the sentence reader.
    cmd: lipscribe stage train_reader
    params: [reader, subset, hardware]
    deps: [
      data/corpus.json, data/crops, data/clips, data/split.json, "${reader.start_from}",
      "${src}/stages/train_reader.py", "${src}/clips", "${src}/corpora/facts.py",
      "${src}/errors.py", "${src}/files.py", "${src}/language/search.py",
      "${src}/language/word_graph.py", "${src}/layout.py", "${src}/networks/sentence_reader.py",
      "${src}/networks/weights.py", "${src}/phonetics", "${src}/reading/model_folder.py",
      "${src}/settings.py", "${src}/tracking/runs.py", "${src}/tracking/stage_runs.py",
      "${src}/tracking/store.py", "${src}/training/accuracy.py", "${src}/training/muon.py",
      "${src}/training/reader_module.py", "${src}/training/reader_training.py",
      "${src}/training/trainer.py", "${src}/video/compression.py", "${src}/video/decode.py",
      "${src}/video/detectors.py", "${src}/video/picture.py", "${src}/video/regions.py"]
    outs:
      - models/reader_weights

  package:
    desc: Add the language, calibrate withholding, and write the model folder.
    cmd: lipscribe stage package
    params: [language, subset]
    deps: [
      data/corpus.json, data/crops, data/clips, data/split.json, models/reader_weights, language,
      "${src}/stages/package.py", "${src}/clips", "${src}/corpora/facts.py", "${src}/errors.py",
      "${src}/files.py", "${src}/language", "${src}/layout.py", "${src}/networks",
      "${src}/phonetics", "${src}/reading", "${src}/settings.py", "${src}/training", "${src}/video"]
    outs:
      - models/reader

  evaluate:
    desc: Report on the test videos.
    cmd: lipscribe stage evaluate
    params: [train, subset]
    deps: [
      data/corpus.json, data/crops, data/clips, data/split.json, models/stcnn,
      models/reader_weights, models/reader,
      "${src}/stages/evaluate.py", "${src}/clips", "${src}/corpora/facts.py", "${src}/errors.py",
      "${src}/files.py", "${src}/language", "${src}/layout.py", "${src}/networks",
      "${src}/phonetics", "${src}/reading", "${src}/settings.py", "${src}/tracking/figures.py",
      "${src}/tracking/report.py", "${src}/tracking/runs.py", "${src}/tracking/stage_runs.py",
      "${src}/tracking/store.py", "${src}/training", "${src}/video"]
    outs:
      - reports/figures
      - reports/plots
      - reports/word_errors.json
    metrics:
      - reports/metrics.json

plots:
  - learning curves:
      x: epoch
      y:
        reports/plots/curves.json: [train/loss, val/loss]
  - reports/plots/confusion.json: {template: confusion_normalized, x: read, y: said}
  - reports/figures

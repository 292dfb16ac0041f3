# What most people change. docs/settings.md lists the rest; a key that is left out has its default.
corpus:
  name: demo            # demo (synthetic), grid, vidtimit, lrs, folder, or a Python file
  root: data/fetched    # the videos; under data/fetched they are drawn or downloaded for you
  speakers: []          # such as [s1, s2]; empty means all
  whisper: null         # a Whisper model, such as openai/whisper-small, to label videos without text

crop:
  region: mouth         # mouth, or the paper's 200x250 face

split:
  by: auto              # phrase, utterance, speaker, take or passage
  val: 0.1              # a share, speakers such as [s2], or the path of a list of videos
  test: 0.1

train:                  # the phoneme classifier (STCNN)
  network: null         # your own, as file.py:Class
  frames: 8             # each clip is resampled to this many
  learning_rate: 0.03
  momentum: 0.9
  decay: 0.0002
  batch_size: 64
  epochs: null          # null chooses from the amount of video
  seed: 0

reader:                 # the sentence reader
  network: null
  start_from: auto      # base for a small corpus; or null, base, or a copy of a model folder
  steps: null           # null chooses from the amount of video
  learning_rate: 0.01
  members: null         # networks whose scores are averaged, and time grows with them; usually 2
  seed: 0

listener:               # hears the sound, for `transcribe --sound`
  steps: null
  learning_rate: 0.01
  members: null

hardware:
  accelerator: auto     # a CUDA GPU when there is one
  devices: 1            # more than one trains under DDP

language:               # what may be said; see docs/language.md
  source: auto          # the file in language/, else the corpus's own; or transcripts

corpus:
  name: demo            # demo (synthetic), grid, vidtimit or folder
  root: data/fetched    # the videos; under data/fetched they are drawn or downloaded for you
  speakers: []          # such as [s1, s2]; empty means all
  demo_videos: 120
  whisper: null         # a Whisper model, such as openai/whisper-small, to label videos without text

max_skipped: 0.2        # a stage fails when it has to skip a larger share of the videos

align:
  phonemes: arpabet     # true TIMIT labels are folded to the 39 (arpabet) or kept (timit)

crop:
  region: mouth         # mouth, or the paper's 200x250 face
  detector: auto        # yunet or haar; auto is haar for the demo and yunet for real video

split:
  by: auto              # phrase, utterance, speaker or take; auto is phrase, or take if phrases repeat
  val: 0.1
  test: 0.1
  seed: 0

subset:                 # train on a part of the data, as the studies do
  videos: null
  speaker: null
  fold: null            # 0 to folds - 1
  folds: 5

train:                  # the phoneme classifier (STCNN)
  frames: 8             # each clip is resampled to this many
  context: 0.15         # seconds seen either side of the phoneme
  motion: 0.8           # how much of a clip's mean image is taken away, to leave what moves
  width: 24
  height: 20
  depth: 4              # convolutions, with pooling after every second
  filters: 8
  kernel: 3
  batch_norm: true
  dense: 384
  dropout: 0.05
  learning_rate: 0.03
  momentum: 0.9
  decay: 0.002
  batch_size: 64
  epochs: 32
  augment: true         # move, scale and mirror the crop, and hide some clips' boundaries
  seed: 0

reader:                 # the sentence reader
  start_from: models/scratch  # or a copy of a model folder, to adapt it
  steps: null           # null chooses from the amount of video
  batch_size: 20
  learning_rate: 0.01
  weight_decay: 0.15
  channels: 16          # of the first convolution
  hidden: 128
  members: 3            # networks whose scores are averaged; time grows with them
  dropout: 0.1
  splice: 0.6           # chance that the next word is taken from another video
  seed: 0

hardware:
  accelerator: auto     # a GPU when there is one
  devices: 1            # more than one trains under DDP
  precision: auto       # bf16-mixed where the hardware has it, else 32-true

language:               # what may be said; see docs/language.md
  source: auto          # the file in language/, else the corpus's own; or transcripts
  order: 2              # of an n-gram model built from text
  weight: 1.0           # of the language model against the lips
  neural: false         # rescore the n-best list with a neural model of the same text

# The paper's network on the mouth, with a faster optimiser setting than the paper's.
figure: curves
set:
  train.frames: 3
  train.context: 0.04  # puts the outer two frames at the phoneme's start and end
  train.motion: 0
  train.width: 32
  train.height: 24
  train.depth: 4
  train.filters: 4
  train.kernel: 5
  train.stride: 1
  train.averaging: 0
  train.label_smoothing: 0
  train.epochs: 32
  train.batch_norm: false
  train.dense: 512
  train.dropout: 0.25
  train.augment: false
  train.learning_rate: 0.015
  train.momentum: 0.9
  train.decay: 0.0005

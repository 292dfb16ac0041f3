# The paper's own network, crop and optimiser. Its momentum and batch size are from its script.
figure: curves
set:
  crop.region: face
  crop.detector: haar
  train.frames: 3
  train.context: 0.04  # puts the outer two frames at the phoneme's start and end
  train.motion: 0
  train.width: 200
  train.height: 250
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
  train.learning_rate: 0.015
  train.momentum: 0.75
  train.decay: 0.005
  train.batch_size: 200
  train.augment: false

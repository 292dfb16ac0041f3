# What do more frames in a clip gain, and cost?
figure: trend
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.width: 16
  train.height: 12
  train.dense: 256
  train.dropout: 0.15
  train.filters: 4
vary:
  train.frames: [2, 3, 5, 8, 10]

# What do more frames in a clip gain, and cost?
figure: trend
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.filters: 8
vary:
  train.frames: [2, 3, 5, 8, 10]

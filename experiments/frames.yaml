# What do more frames in a clip gain, and cost?
figure: trend
set:
  train.epochs: 8
vary:
  train.frames: [2, 3, 5, 8, 10]

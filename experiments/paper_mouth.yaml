# The paper's network on the mouth, trained with params.yaml's optimiser and augmentation.
figure: curves
set:
  train.frames: 3
  train.context: 0
  train.motion: 0
  train.width: 32
  train.height: 24
  train.depth: 4
  train.filters: 4
  train.kernel: 5
  train.batch_norm: false
  train.dense: 512
  train.dropout: 0.25

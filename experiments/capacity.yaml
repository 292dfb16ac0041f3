# Does a deeper or a wider network help, and does dropout?
figure: bars
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.width: 16
  train.height: 12
  train.dense: 256
vary:
  train.depth: [4, 6]
  train.filters: [4, 8]
  train.dropout: [0.0, 0.25]

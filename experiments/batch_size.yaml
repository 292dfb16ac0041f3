# Are the learning curves of larger batches smoother, and do they end higher?
figure: curves
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.width: 16
  train.height: 12
  train.dense: 256
  train.dropout: 0.15
  train.filters: 4
vary:
  train.batch_size: [25, 50, 100, 300]

# Are the learning curves of larger batches smoother, and do they end higher?
figure: curves
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.filters: 8
vary:
  train.batch_size: [25, 50, 100, 300]

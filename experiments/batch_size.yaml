# Are the learning curves of larger batches smoother, and do they end higher?
figure: curves
set:
  train.epochs: 8
vary:
  train.batch_size: [25, 50, 100, 300]

# How much does validation accuracy depend on the fold? Groups are those of the split.
figure: bars
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.filters: 8
  subset.folds: 5
vary:
  subset.fold: [0, 1, 2, 3, 4]

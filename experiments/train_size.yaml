# Does accuracy rise with the number of training videos? null is all of them.
figure: trend
report: test
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.filters: 8
vary:
  subset.videos: [50, 100, 250, null]
  train.seed: [0, 1, 2]

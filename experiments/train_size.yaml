# Does accuracy rise with the number of training videos? null is all of them.
figure: trend
report: test
set:
  train.epochs: 8
vary:
  subset.videos: [50, 100, 250, null]
  train.seed: [0, 1, 2]

# How well is a face that was never trained on classified? Each speaker is the test set in turn,
# and other speakers validate.
figure: bars
report: test
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.filters: 8
vary:
  subset.held_out: each

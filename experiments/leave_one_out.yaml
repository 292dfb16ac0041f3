# How well is a face that was never trained on classified? Each speaker is the test set in turn,
# and other speakers validate.
figure: bars
report: test
set:
  train.epochs: 6
vary:
  subset.held_out: each

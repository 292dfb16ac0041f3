# Is a speaker's own model better than the pooled one, on the same test clips?
figure: speakers
report: test
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 5
  train.width: 16
  train.height: 12
  train.dense: 256
  train.dropout: 0.15
  train.filters: 4
vary:
  subset.speaker: each

# Does a deeper or a wider network help, and does dropout?
figure: bars
set:  # shorter than the pipeline's training, so that the study takes minutes
  train.epochs: 5
vary:
  train.depth: [4, 6]
  train.filters: [8, 16]
  train.dropout: [0.0, 0.25]

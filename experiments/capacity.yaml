# Does a deeper or a wider network help, and does dropout?
figure: bars
set:
  train.epochs: 8
vary:
  train.depth: [4, 6]
  train.filters: [4, 8]
  train.dropout: [0.0, 0.25]

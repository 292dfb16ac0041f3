# The paper's search. Our copy of it has lost the lower ends of the learning rate and the decay.
figure: search
trials: 20
set:  # smaller than the default network, so that the study takes minutes
  train.epochs: 9
  train.width: 16
  train.height: 12
  train.dense: 256
  train.dropout: 0.15
  train.filters: 4
vary:
  train.learning_rate: {low: 0.001, high: 0.03, log: true}
  train.momentum: {low: 0.5, high: 0.95}
  train.decay: {low: 0.00001, high: 0.1, log: true}
  train.frames: {low: 2, high: 10}

# The paper's search, with the learning rate also above its 0.03. Trials train the pipeline's own
# network for as long as the pipeline does, so that the winner carries over.
figure: search
trials: 20
vary:
  train.learning_rate: {low: 0.003, high: 0.15, log: true}
  train.momentum: {low: 0.5, high: 0.95}
  train.decay: {low: 0.00001, high: 0.1, log: true}
  train.frames: {low: 2, high: 10}

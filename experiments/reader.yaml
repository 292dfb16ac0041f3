# A search for the sentence reader, on validation word error. Trials are shortened.
network: reader
figure: search
trials: 12
set:
  reader.steps: 600
  reader.members: 1
vary:
  reader.learning_rate: {low: 0.002, high: 0.03, log: true}
  reader.weight_decay: {low: 0.02, high: 0.4, log: true}
  reader.splice: {low: 0.2, high: 0.95}
  reader.dropout: {low: 0.0, high: 0.3}

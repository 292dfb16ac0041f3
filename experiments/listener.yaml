# A search for the listener, on its validation word error in babble. Trials are shortened.
network: listener
figure: search
trials: 12
set:
  listener.steps: 600
  listener.members: 1
vary:
  listener.learning_rate: {low: 0.002, high: 0.03, log: true}
  listener.least_snr: {low: -20.0, high: 0.0}
  listener.dropout: {low: 0.0, high: 0.3}

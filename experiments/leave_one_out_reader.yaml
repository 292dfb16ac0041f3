# The same for the reader's word error.
network: reader
figure: bars
report: test
set:  # one member and fewer steps, so that a trial takes a minute
  reader.members: 1
  reader.steps: 600
vary:
  subset.held_out: each

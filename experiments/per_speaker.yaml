# Is a speaker's own model better than the pooled one, on the same test clips?
figure: speakers
report: test
vary:
  subset.speaker: each

# How much must one speaker record? The reader, from scratch, on more and more videos.
network: reader
figure: trend
report: test
set:  # one member instead of three, for a third of the time
  reader.members: 1
vary:
  subset.videos: [25, 50, 100, 200, 400]

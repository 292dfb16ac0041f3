# How much must one speaker record? The reader, from scratch, on more and more videos.
network: reader
figure: trend
report: test
vary:
  subset.videos: [25, 50, 100, 200, 400]

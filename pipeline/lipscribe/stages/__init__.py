"""One short file per DVC stage: read, call, write."""

"""Our trained reader: scores for each frame, the word search, and the sound."""

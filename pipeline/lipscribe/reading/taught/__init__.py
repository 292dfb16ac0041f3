"""Reading phrases that were taught by example: the nearest takes, under dynamic time warping."""

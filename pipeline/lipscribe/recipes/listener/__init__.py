"""The listener: the reader's temporal network, over sound in noise."""

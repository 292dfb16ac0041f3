"""Phoneme sets, visemes, the dictionary and forced alignment."""

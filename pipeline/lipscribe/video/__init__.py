"""Decode, find and follow the face, cut the mouth."""

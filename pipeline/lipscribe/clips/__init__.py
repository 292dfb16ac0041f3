"""Stored crops, phoneme clips, splits, batches and augmentation."""

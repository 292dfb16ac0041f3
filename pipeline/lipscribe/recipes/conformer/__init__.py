"""The network of the published Auto-AVSR models, and bringing their checkpoints into it."""

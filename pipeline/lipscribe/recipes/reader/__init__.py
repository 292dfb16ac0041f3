"""The end-to-end sentence reader."""

"""What is kept on disk: backups, outputs, privacy, caches and downloads."""

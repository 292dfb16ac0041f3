"""Files on disk: atomic writes, backups, privacy, caches and downloads."""

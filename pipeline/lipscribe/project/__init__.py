"""Making a project folder, upgrading one, and keeping its videos out of git."""

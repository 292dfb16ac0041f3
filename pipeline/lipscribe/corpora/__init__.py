"""Who says what in which file: every corpus yields one manifest."""

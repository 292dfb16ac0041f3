"""A saved model, transcribing files and streams, subtitles."""

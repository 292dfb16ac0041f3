"""What keeps a project's faces, voices and runs from git, from DVC and from other accounts."""

from lipscribe import layout
from lipscribe.project.git import keep_videos_out
from lipscribe.settings import Settings
from lipscribe.storage.privacy import add_missing_lines, keep_from_others

# DVC would put these back as they were when last added, and so erase later runs and takes.
GROWING = (layout.MLRUNS, layout.RECORDINGS)
_PERSONAL = (layout.DATA, layout.MODELS, layout.REPORTS, layout.MLRUNS, ".dvc")


def protect(settings: Settings) -> None:
    home = settings.project.home
    keep_videos_out(settings)
    add_missing_lines(home / ".dvcignore", (f"/{folder}" for folder in GROWING))
    for folder in _PERSONAL if settings.private else ():
        keep_from_others(home / folder)

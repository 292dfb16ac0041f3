"""What lipscribe asks of git."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import read_text
from lipscribe.settings import Settings

_HEADING = "# Videos of faces, and what is made from them. DVC can share these; git must not."
_MEDIA = "3gp avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv vob wav webm wmv".split()


def _any_case(suffix: str) -> str:
    return "*." + "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in suffix)


def keep_videos_out(settings: Settings) -> None:
    """Add what is missing to the project's .gitignore."""
    home = settings.project.home
    wanted = [*read_text(layout.PACKAGE / "template/gitignore").split(), *map(_any_case, _MEDIA)]
    # Git follows no link, so the folder may lie in the project under either name.
    for root in (home.resolve() / settings.corpus.root, (home / settings.corpus.root).resolve()):
        if (
            not settings.corpus.is_fetched
            and root.is_relative_to(home.resolve())
            and ".." not in root.parts
        ):
            inside = root.relative_to(home.resolve()).as_posix()
            wanted.append("/" + re.sub(r"([][*?\\ ])", r"\\\1", inside))
    path = home / ".gitignore"
    text = path.read_text("utf-8", "replace") if path.exists() else ""
    if missing := [line for line in dict.fromkeys(wanted) if line not in text.splitlines()]:
        opening = [""] * bool(text) + [_HEADING] * (_HEADING not in text)
        with path.open("a", encoding="utf-8") as file:
            file.write("\n".join([*opening, *missing, ""]))


def _git(folder: Path, *arguments: str) -> bool:
    return not subprocess.run(["git", *arguments], cwd=folder, capture_output=True).returncode


def start_repository(folder: Path, files: Iterable[Path]) -> None:
    """DVC needs a repository, and `dvc exp` a first commit."""
    if not shutil.which("git"):
        raise LipscribeError(f"{folder}: DVC needs git. Install git and run this again.")
    if not (folder / ".git").exists() and not _git(folder, "init", "--quiet"):
        raise LipscribeError(f"{folder}: `git init` failed here. Run it yourself to see why.")
    if _git(folder, "rev-parse", "--verify", "HEAD"):
        return
    is_known = _git(folder, "var", "GIT_COMMITTER_IDENT")
    author = (
        [] if is_known else ["-c", "user.name=lipscribe", "-c", "user.email=lipscribe@localhost"]
    )
    paths = ["--", *map(str, files)]
    _git(folder, "add", "--force", *paths)
    if not _git(folder, *author, "commit", "--message", "Start a lipscribe project", *paths):
        print(f"{folder}: git made no first commit. Make one before you use `dvc exp`.")

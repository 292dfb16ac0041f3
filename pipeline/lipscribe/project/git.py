"""What lipscribe asks of git."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import read_text, write_text
from lipscribe.layout import Project
from lipscribe.settings import Settings
from lipscribe.storage.backups import Backup
from lipscribe.storage.privacy import add_missing_lines

_HEADING = "# Videos of faces, and what is made from them. DVC can share these; git must not."
_APPLY_STASH = "refs/exps/apply/stash"
_MEDIA = """3gp avi dv flac flv m2ts m4a m4v mkv mov mp3 mp4 mpeg mpg mts mxf ogg ogv opus vob
    wav webm wmv""".split()


def _any_case(suffix: str) -> str:
    return "*." + "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in suffix)


def _corpus_patterns(settings: Settings) -> Iterator[str]:
    """Git follows no link, so the folder may lie in the project as named, or where that leads."""
    home = settings.project.home.resolve()
    named = home / settings.corpus.root
    for root in (
        () if settings.corpus.is_fetched else (Path(os.path.abspath(named)), named.resolve())
    ):
        if root.is_relative_to(home):
            yield "/" + re.sub(r"([][*?\\ ])", r"\\\1", root.relative_to(home).as_posix())


def keep_videos_out(settings: Settings) -> None:
    """Add what is missing to the project's .gitignore."""
    path, usual = settings.project.home / ".gitignore", layout.PACKAGE / "template/gitignore"
    wanted = [
        _HEADING,
        *read_text(usual).split(),
        *map(_any_case, _MEDIA),
        *_corpus_patterns(settings),
    ]
    add_missing_lines(path, wanted)


def _git(folder: Path, *arguments: str) -> bool:
    return not subprocess.run(["git", *arguments], cwd=folder, capture_output=True).returncode


def _git_output(folder: Path, *arguments: str) -> bytes:
    """Nothing if it fails."""
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True).stdout


def rescue_language(project: Project) -> None:
    """`dvc exp apply` puts an experiment's files over the user's, and keeps those only until it is
    used again, in a stash of its own."""
    root, note = project.root, project / layout.RESCUED
    if not (shutil.which("git") and project.root == project.home):
        return
    stash = _git_output(root, "rev-parse", "--quiet", "--verify", _APPLY_STASH).decode().strip()
    if not stash or (note.exists() and note.read_text() == stash):
        return
    backup = Backup(root)
    for commit in (stash, f"{stash}^3"):  # The third parent has the files that git did not track.
        listing = _git_output(root, "ls-tree", "-rz", "--name-only", commit, str(layout.LANGUAGE))
        for name in filter(None, os.fsdecode(listing).split("\0")):
            file = root / name
            content = _git_output(root, "cat-file", "--filters", f"{commit}:./{name}")
            if not file.is_file() or file.read_bytes() != content:
                backup.write(file, content)
    backup.tell(f"What `dvc exp apply` replaced in {layout.LANGUAGE}")
    write_text(note, stash)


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

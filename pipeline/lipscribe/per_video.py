"""Work that is done once for each video: on all cores, remembered, and with failures listed."""

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from joblib import Memory, Parallel, delayed
from tqdm import tqdm

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.layout import Project
from lipscribe.storage.outputs import write_report


class Job(NamedTuple):
    """`key` must change whenever the result of `call` would."""

    key: object
    call: Callable[[], Any]
    # How many recordings it is for: a long video has one for each cue.
    size: int = 1


class Tally:
    """What a stage kept and skipped."""

    def __init__(self, project: Project, stage: str) -> None:
        self.project, self.stage = project, stage
        self.kept = self.reused = 0
        self.skipped: dict[str, str] = {}

    def report(self, max_skipped: float, **figures: Any) -> None:
        """Write the report, and fail if too many videos were skipped."""
        path = layout.REPORTS / f"{self.stage}.json"
        counts = {"kept": self.kept, "reused": self.reused}
        write_report(self.project, path.name, counts | figures | {"skipped": self.skipped})
        total, reasons = self.kept + len(self.skipped), list(self.skipped.values())
        if len(reasons) > max_skipped * total or (reasons and not self.kept):
            raise LipscribeError(
                f"{path}: lists {len(reasons)} of {total} videos that {self.stage} had to skip, "
                f"more than max_skipped allows. The first: {reasons[0]}"
            )
        for reason in reasons[:5]:
            print(f"Skipped {reason}", file=sys.stderr)
        print(
            f"{self.stage}: kept {self.kept} of {total} videos, {self.reused} done before ({path})"
        )


def _result(key: object, call: Callable[[], Any]) -> Any:
    return call()


def _attempt(remembered: Callable[..., Any], job: Job) -> str | None:
    try:
        remembered(job.key, job.call)
    except LipscribeError as error:
        return str(error)
    return None


def run_jobs(jobs: Mapping[str, Job], tally: Tally, workers: int = -1) -> Iterator[tuple[str, Any]]:
    """Each video's result, in order and one at a time. Failures go to the tally instead."""
    memory = Memory(tally.project.cache / tally.stage, verbose=0)
    remembered = memory.cache(_result, ignore=["call"])
    new = [
        name for name, job in jobs.items() if not remembered.check_call_in_cache(job.key, job.call)
    ]
    work = sum(jobs[name].size for name in new)
    tally.reused += sum(job.size for job in jobs.values()) - work
    if new:
        pool = Parallel(workers if work > 8 and len(new) > 1 else 1, return_as="generator")
        reasons = pool(delayed(_attempt)(remembered, jobs[name]) for name in new)
        progress = tqdm(reasons, tally.stage, len(new), unit="video", mininterval=1)
        tally.skipped |= {name: why for name, why in zip(new, progress, strict=True) if why}
    for name, job in jobs.items():
        if name not in tally.skipped:
            yield name, remembered(job.key, job.call)
    memory.reduce_size(items_limit=2 * len(jobs) + 8)

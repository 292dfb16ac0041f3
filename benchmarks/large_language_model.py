"""Loading a 20,000-word ARPA model, the first time and again, and reading with it."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import enter_project, measure, row, videos_of

HERE = Path(__file__).absolute().parent
WRITE = """import sys, pathlib, english
english.write_english_arpa(pathlib.Path(sys.argv[1]), 20_000, 3, 300_000)"""
READ = """import sys, time, lipscribe
reader = lipscribe.Reader.load("models/reader", lm=sys.argv[1])
started = time.perf_counter()
for video in sys.argv[2:]:
    reader.transcribe(video)
print(3 * len(sys.argv[2:]) / (time.perf_counter() - started))"""

if __name__ == "__main__":
    enter_project(__doc__)
    videos = [video.path for video in videos_of("test")[:20]]
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"], model = scratch, Path(scratch, "english.arpa")
        measure(sys.executable, "-c", WRITE, model, cwd=HERE)
        row("The file", f"{model.stat().st_size / 1e6:.0f} MB")
        for name in ("First use", "Later"):
            cost = measure("lipscribe", "transcribe", videos[0], "--lm", model)
            row(name, f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB")
        speed = measure(sys.executable, "-c", READ, model, *videos).output.split()[-1]
        row("Reading", f"{float(speed):.0f} times real time")

"""The studio's server, fed test videos as a 640x480 camera at 25 fps, in real time."""

import itertools
import json
import statistics
import subprocess
import threading
import time
from urllib.parse import quote

import cv2
import jiwer
import psutil
import requests
from websockets.sync.client import connect

from common import enter_project, row, videos_of
from lipscribe import Reader, layout
from lipscribe.reading.transcript import UNREADABLE
from lipscribe.studio.camera import HEADER
from lipscribe.video.decode import pictures


def film(videos, frames):
    """Each frame, with the video that it is of and its time in it."""
    for lap, video in enumerate(itertools.cycle(videos)):
        for picture in pictures(video.path):
            large = cv2.copyMakeBorder(
                cv2.resize(picture.pixels, (600, 480)), 0, 0, 20, 20, cv2.BORDER_REPLICATE
            )
            yield lap, picture.time, large
            if (frames := frames - 1) == 0:
                return


if __name__ == "__main__":
    arguments = enter_project(__doc__, minutes=10.0, port=8799)
    videos, total = videos_of("test"), round(arguments.minutes * 60 * 25)
    command = ["lipscribe", "studio", "--no-browser", "--port", str(arguments.port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        key = server.stdout.readline().strip().partition("key=")[2]
        api, query = f"127.0.0.1:{arguments.port}/api", f"key={key}&read=true"
        person = requests.get(f"http://{api}/people?{query}").json()["first"]
        process = psutil.Process(server.pid)
        sent = []
        answered = []
        memory = []
        began = {}
        captions = []
        with connect(f"ws://{api}/camera?{query}&person={quote(person)}") as camera:

            def listen():
                for message in itertools.islice(camera, total):
                    answered.append(time.perf_counter())
                    captions.extend((answered[-1], s) for s in json.loads(message)["lines"])

            (listener := threading.Thread(target=listen)).start()
            time.sleep(1)
            start, cpu, laps = time.perf_counter(), sum(process.cpu_times()[:2]), []
            for number, (lap, moment, frame) in enumerate(film(videos, total)):
                time.sleep(max(0, start + number / 25 - time.perf_counter()))
                sent.append(time.perf_counter())
                began.setdefault(lap, sent[-1] - moment)
                laps.append(lap)
                camera.send(HEADER.pack(number / 25, 640, 480) + frame.tobytes())
                if number % 25 == 0:
                    memory.append(process.memory_info().rss / 2**20)
            listener.join()
            cores = (sum(process.cpu_times()[:2]) - cpu) / (time.perf_counter() - start)
        server.terminate()
    waits, tenth = [1000 * (a - s) for a, s in zip(answered, sent, strict=True)], total // 10
    row(
        "answer to a frame, first and last tenth",
        *(f"{statistics.mean(w):.1f} ms" for w in (waits[:tenth], waits[-tenth:])),
    )
    row("the slowest answer", f"{max(waits):.0f} ms", "")
    row(
        "memory, after a tenth and at the end",
        f"{memory[len(memory) // 10]:.0f} MB",
        f"{memory[-1]:.0f} MB",
    )
    row("cores used by the server", f"{cores:.2f}", "")
    read, delays = [[] for _ in began], []
    for when, segment in captions:
        if words := segment["text"].replace(UNREADABLE, "").split():
            lap = laps[round((segment["start"] + segment["end"]) / 2 * 25)]
            read[lap] += words
            delays.append(when - began[lap] - videos[lap % len(videos)].word_times[-1].end)
    row(
        "final caption after the last word: median, 95th percentile",
        *(f"{statistics.quantiles(delays, n=20)[n]:.2f} s" for n in (9, 18)),
    )
    once, reader = videos[: len(read) - 1], Reader.load(layout.READER)
    said = [" ".join(video.words) for video in once]
    both = (
        [" ".join(texts) for texts in read[: len(once)]],
        [reader.transcribe(v.path).text for v in once],
    )
    row(
        f"word error on {len(once)} videos: live, from files",
        *(f"{jiwer.wer(said, texts):.1%}" for texts in both),
    )

"""A long video with subtitles as a corpus."""

import itertools

import numpy as np

from helpers import configure, frames_of, read, run, settings_of, write_video
from lipscribe.data.dataset import Dataset
from lipscribe.project.init import init_project
from lipscribe.reading.subtitles import subtitles
from lipscribe.stages import align, crop, extract_clips, prepare, split


def test_each_cue_is_an_utterance_and_neighbours_stay_apart(examples, tmp_path):
    frames, cues = [], []
    for number, example in zip(range(24), itertools.cycle(examples), strict=False):
        start, end = (
            len(frames) + frame for frame in (example.word_frames[0][0], example.word_frames[-1][1])
        )
        cues.append((start / 25, end / 25, f"ANN: {example.text.title()}. (smiles)"))
        frames += [frame * (number != 7) for frame in frames_of(example.video)]
    cues += [(1, 1.5, "[Music]"), (999, 1000, "Too late")]
    (folder := tmp_path / "videos/ann").mkdir(parents=True)
    write_video(folder / "talk.mp4", frames)
    (folder / "talk.en.vtt").write_text(subtitles(cues, "vtt"))
    (folder / "talk.fr.srt").write_text(subtitles([(1, 2, "Non")], "srt"))
    (folder / "short.mp4").write_bytes(examples[0].video.read_bytes())
    (folder / "short.phn").write_text("0 160000 aa")
    init_project(project := tmp_path / "project", None, folder.parent)
    configure(project, crop__detector="haar")
    for stage in (prepare, crop, align, extract_clips, split):
        stage.run(settings_of(project))

    skipped = read(project / "reports/crop.json")["skipped"]
    causes = {
        "ann/short": "its labels 10.0 s",
        "ann/talk@00008": "face is away",
        "ann/talk@00025": "no such time",
    }
    assert skipped.keys() == causes.keys() and all(causes[name] in skipped[name] for name in causes)
    data = Dataset.load(settings_of(project).project)
    first = data.tables.utterances[0]
    assert first.words == examples[0].text.split() and len(data.crops_of(first)) == first.frames
    assert abs(first.frames - len(frames_of(examples[0].video))) < 8
    assert sum(data.tables.videos["frames"]) <= len(frames)
    parts = [np.array([int(name[-5:]) for name in part]) for part in data.split[1:]]
    assert data.split.by == "passage"
    for one, other in itertools.combinations(parts, 2):
        assert abs(one[:, None] - other).min() > 1

    (folder / "short.mp4").unlink()
    (folder / "talk.en.vtt").write_text(subtitles(cues[:10], "vtt"))
    run(project, "dvc", "repro", "crop")
    assert read(project / "reports/crop.json")["reused"] == 10

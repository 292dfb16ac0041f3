"""`dvc repro` on the synthetic demo, as a researcher runs it."""

import base64
import shutil
import subprocess
from pathlib import Path

import httpx

from helpers import (
    ROOT,
    client,
    code_in,
    configure,
    frames_of,
    read,
    run,
    running,
    runs,
    serving,
    settings_of,
    stages_run,
    wait_for,
    write_video,
)
from lipscribe import Project, Reader
from lipscribe.corpora.labels import read_textgrid
from lipscribe.corpora.manifest import read_manifest
from lipscribe.files import digest
from lipscribe.phonetics.phonemes import UNITS
from lipscribe.provenance import read_trained_on, write_trained_on
from lipscribe.stages import evaluate
from lipscribe.tracking.store import open_store


def test_the_report_has_the_public_keys_and_beats_its_baselines(trained):
    metrics = read(trained / "reports/metrics.json")
    assert (metrics["corpus"], metrics["split"], metrics["synthetic"]) == ("demo", "phrase", True)
    stcnn = metrics["stcnn"]
    assert 2 * max(metrics["majority"]["top1"], metrics["nearest_mean"]["top1"]) < stcnn["top1"]
    assert stcnn["top1"] < stcnn["top3"] <= stcnn["top5"] <= 1
    assert stcnn["top1_interval"][0] < stcnn["top1"] < stcnn["top1_interval"][1]
    assert sorted(metrics["speakers"]) == ["face1", "face2", "face3", "face4"]
    assert metrics["sentences"]["reader"]["best_guess_wer"] < 0.4
    assert metrics["sentences"]["stcnn"]["wer"] < 0.6
    assert (trained / "reports/figures/reliability.png").exists()
    assert read(trained / "reports/headline.json")["top3"] == round(stcnn["top3"], 4)


def test_a_second_run_redoes_nothing_and_dvc_draws_the_plots(project):
    assert stages_run(run(project, "dvc", "repro")) == []
    run(project, "dvc", "plots", "show")
    assert "val/loss" in (project / "dvc_plots/index.html").read_text()


def test_only_new_videos_are_cropped_and_a_bad_one_is_listed(project):
    folder = project / "data/fetched/demo/face1"
    (folder / "broken.mp4").write_text("not a video")
    shutil.copy(folder / "00000.TextGrid", folder / "broken.TextGrid")
    for suffix in (".mp4", ".TextGrid"):
        shutil.copy(folder / f"00004{suffix}", folder / f"new{suffix}")
    with (folder / "new.mp4").open("ab") as file:
        file.write(bytes(8))
    run(project, "dvc", "repro", "--single-item", "prepare", "crop")
    report = read(project / "reports/crop.json")
    assert (report["kept"], report["reused"], list(report["skipped"])) == (73, 72, ["face1/broken"])


def test_a_copied_project_has_its_runs_and_artifacts(project):
    store = open_store(Project.find(project))
    (found,) = runs(project, "attributes.run_name = 'evaluate'")
    assert {"learning_rate", "momentum", "decay", "frames", "reader.ctc_weight"} < set(
        found.data.params
    )
    top5 = read(project / "reports/metrics.json")["stcnn"]["top5"]
    assert found.data.metrics["test/top5"] == top5
    assert "reader word error: " in found.data.tags["mlflow.note.content"]
    assert found.data.tags["synthetic"] == "true"
    assert found.inputs.dataset_inputs[0].dataset.name == "demo (synthetic)"
    assert found.info.artifact_uri.startswith(project.as_uri())
    assert "figures/crops.png" in [
        f.path for f in store.client.list_artifacts(found.info.run_id, "figures")
    ]


def test_each_logged_model_has_its_own_scores_is_logged_once_and_loads_as_it_says(
    project, examples
):
    evaluate.run(settings_of(project))
    listener, reader, stcnn = sorted(
        client(project).search_logged_models(["0"]), key=lambda model: model.name
    )
    assert {m.key for m in listener.metrics} == {"test/listener/wer", "test/listener/noisy_wer"}
    assert {metric.key for metric in reader.metrics} == {
        "test/wer",
        "test/best_guess_wer",
        "test/withheld",
    }
    assert "test/top1" in {metric.key for metric in stcnn.metrics}
    assert "members" in reader.params and "members" not in stcnn.params
    shutil.copy(examples[0].video, project / "talk.mp4")
    texts = [model.tags["mlflow.note.content"] for model in (stcnn, listener, reader)]
    snippets = [
        code_in(text, "python")[0] for text in (*texts, (ROOT / "docs/sweeps.md").read_text())
    ]
    printed = run(project, "python", "-c", "\nprint('----')\n".join(snippets)).stdout.split("----")
    assert printed[0].split()[1] in read(project / "data/clips/classes.json")
    assert [line.split()[1] in UNITS for line in printed[1].split("\n")[1:26]] == [True] * 25
    assert examples[0].text in printed[2] and examples[0].text in printed[3]


def test_mlflow_serves_the_reader(trained, examples, tmp_path):
    (model,) = client(trained).search_logged_models(["0"], "name = 'reader'")
    command = ["mlflow", "models", "serve", "-m", model.artifact_location, "--env-manager", "local"]
    content = base64.b64encode(examples[1].video.read_bytes()).decode()
    with serving(tmp_path, *command) as url:
        for row, example in zip(
            [{"video": str(examples[0].video)}, {"content": content}], examples, strict=False
        ):
            answer = httpx.post(
                f"{url}/invocations", json={"dataframe_records": [row]}, timeout=60, trust_env=False
            )
            assert answer.json()["predictions"][0]["text"] == example.text


def test_a_killed_training_shows_as_failed_and_resumes_to_the_same_weights(project, trained):
    with running(project, "dvc", "repro", "--force", "--single-item", "train_reader"):
        wait_for(lambda: list(project.glob("data/cache/checkpoints/[!.]*.ckpt")))
    assert not list(project.glob("models/reader_weights/*"))
    assert (
        "Resuming"
        in run(project, "dvc", "repro", "--force", "--single-item", "train_reader").output
    )
    weights = Path("models/reader_weights/weights.safetensors")
    assert digest(project / weights) == digest(trained / weights)
    states = [r.info.status for r in runs(project, "attributes.run_name LIKE 'train reader%'")]
    assert sorted(states) == ["FAILED", "FINISHED", "FINISHED"]


def test_a_diverging_training_is_explained_and_shows_as_failed(project):
    configure(project, train__learning_rate=1e12)
    assert "Lower learning_rate" in run(project, "lipscribe", "stage", "train", fails=True).stderr
    assert runs(project)[0].info.status == "FAILED"


def test_the_pipeline_refuses_to_adapt_the_model_that_it_overwrites(project):
    configure(project, reader__start_from="models/reader")
    before = digest(project / "models/reader")
    assert "Start from a copy" in run(project, "dvc", "repro", fails=True).output
    assert digest(project / "models/reader") == before


def test_silent_videos_with_transcripts_adapt_a_model_and_train_a_neural_language(
    trained, reader, examples, tmp_path
):
    (tmp_path / "videos/me").mkdir(parents=True)
    for video in sorted((trained / "data/fetched/demo/face1").glob("*.mp4")):
        words = [span.label for span in read_textgrid(video.with_suffix(".TextGrid")).words]
        silent = write_video(tmp_path / "videos/me" / video.name, frames_of(video))
        silent.with_suffix(".txt").write_text(" ".join(words).title() + ".")
    start = shutil.copytree(reader.folder, tmp_path / "start")
    write_trained_on(start, map(digest, sorted(tmp_path.glob("videos/me/*.mp4"))[:12]))
    run(tmp_path, "lipscribe", "init", "mine", "--root", "videos")
    before, project = digest(start, tmp_path / "videos"), tmp_path / "mine"
    configure(project, crop__detector="haar", reader__start_from=str(start), reader__steps=50)
    configure(project, language__neural=True)
    (project / "language/text.txt").write_text("\n".join(example.text for example in examples))
    run(project, "dvc", "repro")
    assert "stcnn" not in read(project / "reports/metrics.json")
    adapted = Reader.load(project / "models/reader")
    assert not adapted.can_listen and (adapted.folder / "neural.safetensors").exists()
    assert adapted.transcribe(examples[0].video, best_guess=True).text == examples[0].text
    manifest = read_manifest(project / "data/manifest.jsonl")
    split = read(project / "data/split.json")
    seen = {video.id for video in manifest if video.digest in read_trained_on(start)}
    assert len(seen) > 10 and seen <= set(split["train"])
    assert read_trained_on(adapted.folder) >= read_trained_on(start)
    assert digest(start, tmp_path / "videos") == before


def test_a_termination_during_training_is_an_error_that_says_so(project):
    configure(project, train__epochs=1000)
    before = len(runs(project))
    with running(project, "lipscribe", "stage", "train", stderr=subprocess.PIPE) as process:
        assert process.stderr.read(1)  # Its progress bar.
        process.terminate()
        assert b"Stopped before the end" in process.stderr.read() and process.wait()
    assert len(runs(project)) == before + 1 and runs(project)[0].data.tags["state"] == "interrupted"

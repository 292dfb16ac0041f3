"""`dvc repro` on the synthetic demo, as a researcher runs it."""

import shutil
from pathlib import Path

import mlflow
import numpy as np

from helpers import ROOT, client, configure, read, run, running, runs, stages_run, wait_for
from lipscribe import Reader
from lipscribe.corpora.labels import read_textgrid
from lipscribe.files import digest


def test_the_report_has_the_public_keys_and_beats_its_baselines(trained):
    metrics = read(trained / "reports/metrics.json")
    assert (metrics["corpus"], metrics["split"], metrics["synthetic"]) == ("demo", "phrase", True)
    stcnn = metrics["stcnn"]
    assert metrics["majority"]["top1"] < metrics["nearest_mean"]["top1"] < stcnn["top1"]
    assert stcnn["top1"] < stcnn["top3"] <= stcnn["top5"] <= 1
    assert stcnn["top1_interval"][0] < stcnn["top1"] < stcnn["top1_interval"][1]
    assert sorted(metrics["speakers"]) == ["face1", "face2", "face3", "face4"]
    assert metrics["sentences"]["reader"]["wer"] < 0.1
    assert metrics["sentences"]["stcnn"]["wer"] < 0.5


def test_a_second_run_redoes_nothing_and_dvc_draws_the_plots(project):
    assert stages_run(run(project, "dvc", "repro")) == []
    run(project, "dvc", "plots", "show")
    assert "val/loss" in (project / "dvc_plots/index.html").read_text()


def test_only_what_a_change_touches_is_out_of_date(project):
    def stale():
        return {
            line.rstrip(":")
            for line in run(project, "dvc", "status").stdout.split("\n")
            if line[:1].isalpha()
        }

    configure(project, train__learning_rate=1e-3)
    assert stale() == {"train", "evaluate"}
    code = project / "pipeline/lipscribe"
    code.unlink()
    shutil.copytree(ROOT / "pipeline/lipscribe", code)
    with (code / "stages/align.py").open("a") as file:
        file.write("# changed\n")
    assert stale() == {"align", "train", "evaluate"}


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
    assert (report["kept"], report["reused"], list(report["skipped"])) == (61, 60, ["face1/broken"])


def test_a_copied_project_has_its_runs_artifacts_and_loadable_models(project, reader):
    run(project, "python", "-c", "from lipscribe.tracking.store import open_store; open_store()")
    (found,) = runs(project, "attributes.run_name = 'evaluate on demo (synthetic)'")
    assert {"learning_rate", "momentum", "decay", "frames", "batch_size", "seed"} < set(
        found.data.params
    )
    assert (
        found.data.metrics["test/top5"] == read(project / "reports/metrics.json")["stcnn"]["top5"]
    )
    assert found.data.tags["synthetic"] == "true" and found.data.tags["data_hash"]
    assert found.info.artifact_uri.startswith(project.as_uri())
    assert "figures/crops.png" in [
        f.path for f in client(project).list_artifacts(found.info.run_id, "figures")
    ]
    models = {m.name: m.artifact_location for m in client(project).search_logged_models(["0"])}
    assert all(location.startswith(project.as_uri()) for location in models.values())
    crops = np.random.default_rng(0).integers(0, 255, (30, *reader.info.region[1::-1]), np.uint8)
    loaded = mlflow.pyfunc.load_model(models["reader"])
    np.testing.assert_allclose(loaded.predict(crops)["scores"], reader.scores(crops), atol=1e-3)
    stcnn = mlflow.pyfunc.load_model(models["stcnn"])
    shape = stcnn.metadata.signature.inputs.inputs[0].shape
    assert len(stcnn.predict(np.zeros((5, *shape[1:]), np.float32))["scores"]) == 5


def test_a_killed_training_shows_as_failed_and_resumes_to_the_same_weights(project, trained):
    with running(project, "dvc", "repro", "--force", "--single-item", "train_reader"):
        wait_for(lambda: list(project.glob("data/cache/checkpoints/[!.]*.ckpt")))
    assert not (project / "models/reader_weights").exists()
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
    run(project, "dvc", "repro", fails=True)
    assert digest(project / "models/reader") == before


def test_silent_videos_with_transcripts_adapt_a_model_and_train_a_neural_language(
    trained, reader, examples, tmp_path
):
    (tmp_path / "videos/me").mkdir(parents=True)
    for video in sorted((trained / "data/fetched/demo/face1").glob("*.mp4")):
        words = [span.label for span in read_textgrid(video.with_suffix(".TextGrid")).words]
        copy = shutil.copy(video, tmp_path / "videos/me")
        Path(copy).with_suffix(".txt").write_text(" ".join(words).title() + ".")
    run(tmp_path, "lipscribe", "init", "mine", "--root", "videos")
    before, project = digest(reader.folder, tmp_path / "videos"), tmp_path / "mine"
    configure(
        project, crop__detector="haar", reader__start_from=str(reader.folder), reader__steps=50
    )
    configure(project, language__neural=True)
    (project / "language/text.txt").write_text("\n".join(example.text for example in examples))
    run(project, "dvc", "repro")
    assert "stcnn" not in read(project / "reports/metrics.json")
    adapted = Reader.load(project / "models/reader")
    assert adapted.info.units.topology == "ctc" and (adapted.folder / "neural.safetensors").exists()
    example = next(example for example in examples if "face1" in example.video.parts)
    crops = np.stack([crop.pixels for crop in adapted.cropper().crops(example.video)])
    assert adapted.search.decode(adapted.scores(crops)).text == example.text
    assert digest(reader.folder, tmp_path / "videos") == before

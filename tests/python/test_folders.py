"""Nothing that a user has, or has waited for, is lost."""

import fcntl
import json
import shutil
import subprocess

import numpy as np
import OpenEXR
import pytest
from conftest import CASES, PROGRAM, ROOT, compare, lightproof, outcome, read_channels, report_in

pytestmark = pytest.mark.usefixtures("here")
QUICK = [CASES / "still.json", "-o", "out", "--runs", 2, "--frames", 2]
STUDY = ["study", *QUICK, "--advice", 0]
SWEEP = ["sweep", *QUICK, "--vary", "Spatial=0,1"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refusal_that_changes_nothing(here, *arguments):
    before = contents(here / "out")
    result = outcome(*arguments)
    assert result.returncode == 2 and contents(here / "out") == before
    return result.stderr


def test_a_study_replaces_nobody_elses_files(here):
    (here / "out").mkdir()
    lightproof("render", CASES / "still.json", "--spp", 2, "-o", "out/reference.exr")
    names = ["lights.csv", "report.html", "report.json", "reference.exr.checkpoint"]
    for name in names:
        (here / "out" / name).write_text("mine")
    message = refusal_that_changes_nothing(here, *STUDY)
    assert all(f"out/{name}" in message for name in [*names, "reference.exr"])


@pytest.mark.parametrize(("command", "name"), [(STUDY, "lights.csv"), (STUDY, "realtime.exr"), (SWEEP, "best.ini")])
def test_a_command_replaces_its_own_files_unless_they_were_changed(here, command, name):
    lightproof(*command)
    lightproof(*command, "--seed", 1)
    with open(f"out/{name}", "a") as file:
        file.write("; my note")
    assert name in refusal_that_changes_nothing(here, *command)


def test_a_folder_without_its_record_is_still_known(here):
    for _ in range(2):
        lightproof(*STUDY)
        lightproof(*SWEEP)
        (here / "out/.lightproof-outputs").unlink()
    (here / "out/lights.csv").write_text("mine")
    assert "out/lights.csv: " in refusal_that_changes_nothing(here, *STUDY)


def test_two_commands_cannot_mix_a_folder(here):
    lightproof(*STUDY)
    assert "report.json" in refusal_that_changes_nothing(here, "compare", *["out/reference.exr"] * 2, "-o", "out")
    with open("out/.lightproof-outputs") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        for command in [STUDY, SWEEP, [*SWEEP, "--shard", "0/2"]]:
            assert "another lightproof command" in refusal_that_changes_nothing(here, *command)

    scenes = [CASES / "overexposed.json", CASES / "bulb.json"]
    jobs = [subprocess.Popen([PROGRAM, "study", scene, "-o", "race", "--advice", "0"]) for scene in scenes]
    assert 0 in [job.wait() for job in jobs]
    hashes = {OpenEXR.File(str(path)).header()["lightproof:scene_hash"] for path in (here / "race").glob("*.exr")}
    assert hashes == {report_in("race")["scene_hash"]}


def test_an_earlier_studys_files_do_not_pass_for_part_of_a_later_one(here):
    lightproof(*STUDY, "--method", "megalights", "--method", "restir")
    (here / "out/restir/lights.csv").write_text("mine")
    lightproof(*STUDY)
    assert not (here / "out/megalights").exists()
    assert [path.name for path in (here / "out/restir").iterdir()] == ["lights.csv"]


@pytest.mark.parametrize(
    ("gate", "cause"),
    [
        ("regions.flor.rel_noise>1", 'Did you mean "floor"'),
        ("lobes.gloss.energy_bias>1", "no lobe"),
        ("ledger.reuse_weights<0", "no cause"),
        ("significant_share>0.1", "four or more runs"),
    ],
)
def test_a_gate_that_cannot_work_is_refused_before_the_work(here, gate, cause):
    result = outcome(*STUDY, "--region", "floor=0,0,4,4", "--fail-if", gate)
    assert result.returncode == 2 and cause in result.stderr and not (here / "out").exists()


def test_a_sweep_goes_on_past_a_point_that_cannot_be_run(here):
    scene = [ROOT / "scenes/methods/two-rooms.json", "--size", "16x10", "--method", "probes", "--target-error", 0.5]
    lightproof("sweep", *scene, "-o", "out", "--runs", 2, "--frames", 1, "--vary", "Probes.Spacing=1,400")
    sweep = json.loads((here / "out/sweep.json").read_text())
    assert [point["settings"] for point in sweep["refused"]] == ["lightproof.Probes.Spacing=1"]
    assert sweep["points"][-1]["settings"] == {"lightproof.Probes.Spacing": 400} and "left out" in sweep["warnings"][-1]


def test_the_first_releases_files_open(here):
    shutil.copytree(ROOT / "tests/python/released-69b8771", here, dirs_exist_ok=True)
    old, new = report_in(here), compare("truth.exr", "runs.exr")
    assert "mismatch" not in new and old.keys() <= new.keys()
    # The scene emits nothing, so its figures keep their values.
    for key in ["energy_bias", "rel_bias", "rel_noise", "rel_error", "reference_error", "metrics"]:
        assert new[key] == pytest.approx(old[key], rel=1e-4), key

    lightproof("merge", "shard0.exr", "shard1.exr", "-o", "merged.exr")
    assert np.all(read_channels("merged.exr")["samples.Y"] == 64)
    assert "stopped_early" in compare("stopped.exr", "merged.exr")["reference_doubts"]
    result = outcome("render", "scene.json", "--spp", 20000, "-o", "stopped.exr", "--resume")
    assert result.returncode == 0 and "Resuming" in result.stderr
    assert abs(compare("stopped.exr", "merged.exr")["energy_bias"]["value"]) < 0.01
    lightproof("simulate", "scene.json", "--frames", 2, "-o", "new.exr")
    assert "mismatch" not in compare("truth.exr", "new.exr")

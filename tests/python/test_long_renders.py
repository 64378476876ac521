"""Signals, full disks, shards and stored work, through the command line."""

import json
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import OpenEXR
import pytest
from conftest import PROGRAM, ROOT, compare, lightproof, read_channels, same_pixels

STORED = ROOT / "tests/python/version-1"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    shutil.copy(ROOT / "tests/io/samples/scene.json", tmp_path)
    monkeypatch.chdir(tmp_path)


def attempt(line, **options):
    return subprocess.run([PROGRAM, *line.split()], capture_output=True, text=True, **options)


def refusal(line):
    result = attempt(line)
    assert result.returncode == 2, result.stderr
    return result.stderr


def run(line):
    return lightproof(*line.split())


def header(path):
    return OpenEXR.File(str(path), header_only=True).header()


def signal_after_checkpoint(line, folder, number, delay_s=0.0):
    checkpoint = folder / "a.exr.checkpoint"
    stamp = checkpoint.stat().st_mtime_ns if checkpoint.exists() else 0
    process = subprocess.Popen([PROGRAM, *line.split(), "--checkpoint-every", "0"], stderr=subprocess.DEVNULL)
    while not (checkpoint.exists() and checkpoint.stat().st_mtime_ns > stamp):
        assert process.poll() is None
        time.sleep(0.002)
    time.sleep(delay_s)
    process.send_signal(number)
    assert process.wait() == -number


def test_killed_renders_resume_to_the_same_bits(tmp_path):
    job = "render scene.json --size 96x64 --spp 301"
    run(f"{job} -o unbroken.exr --threads 1")
    for delay_s in [0, 0.013, 0.041]:
        signal_after_checkpoint(f"{job} -o a.exr --resume", tmp_path, signal.SIGKILL, delay_s)
    assert "its seed is 0, not 1" in refusal(f"{job} -o a.exr --resume --seed 1")
    run("render scene.json --size 96x64 -o a.exr --resume")
    assert same_pixels("a.exr", "unbroken.exr")
    assert {path.name for path in tmp_path.iterdir()} == {"a.exr", "unbroken.exr", "scene.json"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_an_image_with_its_true_count(tmp_path, number):
    signal_after_checkpoint("render scene.json --size 64x48 --spp 1000001 -o a.exr", tmp_path, number, 0.3)
    samples = int(float(header("a.exr")["lightproof:samples_per_pixel"]))
    assert 1 <= samples < 1000001
    assert read_channels("a.exr")["samples.Y"].min() == samples
    run("render scene.json --size 64x48 --spp 128 --seed 1 -o b.exr")
    assert abs(compare("b.exr", "a.exr")["energy_bias"]["value"]) < 0.02


def test_samples_are_added_unless_an_input_changed(tmp_path):
    scene = json.loads((tmp_path / "scene.json").read_text())
    scene["materials"]["paint"]["base_color_texture"] = "paint.png"
    scene["objects"].append({"file": "cube.obj", "position": [-2, 0, 0]})
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    shutil.copy(ROOT / "scenes/textures/paving-color.png", "paint.png")
    shutil.copy(ROOT / "scenes/effects/cube.obj", "cube.obj")
    run("render scene.json --spp 16 -o a.exr")
    run("render scene.json --spp 40 -o a.exr --resume")
    assert np.all(read_channels("a.exr")["samples.Y"] == 40)
    target = float(header("a.exr")["lightproof:relative_error"]) / 3
    run(f"render scene.json --target-error {target} -o a.exr --resume")
    assert float(header("a.exr")["lightproof:relative_error"]) <= target

    before = (tmp_path / "a.exr").read_bytes()
    for name, changed in [
        ("paint.png", (ROOT / "scenes/textures/paving-roughness.png").read_bytes()),
        ("cube.obj", (tmp_path / "cube.obj").read_bytes().replace(b"0.42", b"0.43", 1)),
        ("scene.json", json.dumps(scene).replace('"intensity": 80', '"intensity": 81').encode()),
    ]:
        original = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(changed)
        assert "has changed" in refusal("render scene.json --spp 9999 -o a.exr --resume")
        (tmp_path / name).write_bytes(original)
    assert (tmp_path / "a.exr").read_bytes() == before


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path):
    run("render scene.json --size 64x48 --spp 2 -o a.exr")
    before = (tmp_path / "a.exr").read_bytes()
    for limit in [1000, len(before) // 2, len(before) - 3000, len(before) - 10, len(before) - 1]:
        result = attempt(
            "render scene.json --size 64x48 --spp 2 -o a.exr --checkpoint-every 0",
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        assert result.returncode == 3
        assert "a.exr: cannot be written" in result.stderr
        assert (tmp_path / "a.exr").read_bytes() == before
        assert not list(tmp_path.glob(".*"))


def test_merge_takes_each_shard_of_one_render_once():
    job = "render scene.json --size 40x24 --spp 16"
    run(f"{job} -o whole.exr")
    for index in range(3):
        run(f"{job} --shard {index}/3 -o {index}.exr")
    run("merge 2.exr 0.exr 1.exr -o merged.exr")
    assert same_pixels("merged.exr", "whole.exr")
    ours = [{k: v for k, v in header(f).items() if k.startswith("lightproof:")} for f in ["merged.exr", "whole.exr"]]
    assert ours[0] == ours[1]

    assert "shards are missing: 0/3, 2/3" in refusal("merge 1.exr -o x.exr")
    assert "shard 1/3 is repeated" in refusal("merge 0.exr 1.exr 1.exr -o x.exr")
    assert "is a whole image" in refusal("merge 0.exr 1.exr whole.exr -o x.exr")
    assert "is one of the inputs" in refusal("merge 0.exr 1.exr 2.exr -o 2.exr")
    assert "only shard 0/3" in refusal("compare whole.exr 0.exr")
    for options in ["2/3 --seed 1", "2/3 --at 1", "2/3 --spp 8", "2/3 --direct", "2/4"]:
        run(f"{job} --shard {options} -o foreign.exr")
        assert "does not belong with 0.exr" in refusal("merge 0.exr 1.exr foreign.exr -o x.exr")


def test_a_truth_is_reused_only_if_nothing_changed(tmp_path):
    job = "study scene.json -o out --runs 2 --frames 2 --advice 0"

    def study(options=""):
        result = attempt(f"{job} {options}")
        assert result.returncode == 0, result.stderr
        return "reused" in result.stderr, json.loads((tmp_path / "out/report.json").read_text())

    (reused, first), (reused_again, second) = study(), study()
    assert (reused, reused_again) == (False, True)
    assert (first["ledger"], first["lights"]) == (second["ledger"], second["lights"])
    assert study("--set MaxShadingWeight=2")[0]
    for options in ["--seed 1", "--at 0.5", "--target-error 0.02"]:
        study()
        assert not study(options)[0]
    study()
    (tmp_path / "scene.json").write_text((tmp_path / "scene.json").read_text().replace("0.4", "0.5"))
    assert not study()[0]


def test_files_of_version_1_still_open(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    # The checkpoint is of `--spp 4000000`, stopped early; the EXR is a finished render of 64.
    for name in ["stopped.exr", "finished.exr"]:
        assert "afresh" not in attempt(f"render scene.json --spp 8192 -o {name} --resume").stderr
        assert np.all(read_channels(name)["samples.Y"] == 8192)
    assert header("finished.exr")["lightproof:rounds"] == "2"
    assert abs(compare("stopped.exr", "finished.exr")["energy_bias"]["value"]) < 0.005

    def keys(value, prefix=""):
        return (
            {prefix, *(k for key in value for k in keys(value[key], f"{prefix}.{key}"))}
            if type(value) is dict
            else {prefix}
        )

    run("study scene.json -o out --runs 4")
    old, new = (json.loads((tmp_path / name).read_text()) for name in ["report.json", "out/report.json"])
    assert (old["format_version"], new["format_version"]) == (1, 2)
    assert keys(old) <= keys(new)


def test_damaged_or_later_checkpoints_are_refused(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    checkpoint = tmp_path / "stopped.exr.checkpoint"
    good = checkpoint.read_bytes()
    for bad, cause in [
        (good[:-1], "damaged or cut short"),
        (good[:9000] + bytes([good[9000] ^ 1]) + good[9001:], "damaged or cut short"),
        (good.replace(b"checkpoint 1", b"checkpoint 2"), "of version 2"),
        (b"", "not a checkpoint"),
    ]:
        checkpoint.write_bytes(bad)
        assert cause in refusal("render scene.json -o stopped.exr --resume")
        assert checkpoint.read_bytes() == bad

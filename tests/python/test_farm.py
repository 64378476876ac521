"""The farm's driver on a cluster over loopback, and the installed files."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from conftest import PROGRAM, ROOT, lightproof, same_pixels
from distributed import Client, LocalCluster

SCENE = ROOT / "tests/io/samples/scene.json"


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as started:
        yield started


def farm(cluster, folder, job, *options):
    command = [sys.executable, ROOT / "farm/lightproof_farm.py", job, SCENE, "--program", PROGRAM, *map(str, options)]
    command += ["--scheduler", cluster.scheduler_address] if cluster else []
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True)


def expect_status(process, status=0):
    log = process.communicate(timeout=120)[1]
    assert process.returncode == status, log
    return log


def test_shards_survive_a_killed_worker(cluster, tmp_path):
    job = ["--size", "96x64", "--spp", 401]
    with Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
    driver = farm(cluster, tmp_path, "render", "-o", "a.exr", "--shards", 4, *job, "--checkpoint-every", 0)
    while len(list(tmp_path.glob("a.exr.shards/*.checkpoint"))) < 2:
        assert driver.poll() is None
        time.sleep(0.002)
    os.kill(victim, signal.SIGKILL)
    expect_status(driver)
    lightproof("render", SCENE, "-o", tmp_path / "whole.exr", *job)
    assert same_pixels(tmp_path / "a.exr", tmp_path / "whole.exr")
    assert {path.name for path in tmp_path.iterdir()} == {"a.exr", "whole.exr"}


def test_frames(cluster, tmp_path):
    expect_status(farm(cluster, tmp_path, "frames", "-o", "f.###.exr", "--frames", 3, "--fps", 4, "--direct"))
    lightproof("render", SCENE, "-o", tmp_path / "last.exr", "--direct", "--at", 0.5)
    assert same_pixels(tmp_path / "f.002.exr", tmp_path / "last.exr")
    assert not same_pixels(tmp_path / "f.001.exr", tmp_path / "last.exr")


def test_sweep_points(cluster, tmp_path):
    grid = ["--vary", "NumSamplesPerPixel=1,2,4", "--vary", "DownsampleMode=0,2", "--frames", 4]
    expect_status(farm(cluster, tmp_path, "sweep", "-o", "farmed", "--shards", 3, *grid))
    lightproof("sweep", SCENE, "-o", tmp_path / "here", *grid)
    farmed, here = (json.loads((tmp_path / name / "sweep.json").read_text())["points"] for name in ["farmed", "here"])
    assert len(farmed) == 6
    assert [{**point, "ms": 0} for point in farmed] == [{**point, "ms": 0} for point in here]


def test_a_task_that_fails_says_why(tmp_path):
    assert "(see --spp)" in expect_status(farm(None, tmp_path, "render", "-o", "a.exr", "--spp", 0), 2)


def test_an_install_works_by_itself_and_can_be_linked(tmp_path):
    lines = (ROOT / "build/CMakeCache.txt").read_text().splitlines()
    cache = {line.split(":")[0]: line.split("=", 1)[1] for line in lines if "=" in line}
    cmake, prefix, build = cache["CMAKE_COMMAND"], tmp_path / "prefix", tmp_path / "build"
    scene = prefix / "share/lightproof/scenes/night-street.json"
    configure = [cmake, "-S", ROOT / "examples/engine-test", "-B", build, "-G", cache["CMAKE_GENERATOR"]]
    configure += [f"-D{key}={cache[key]}" for key in ["CMAKE_CXX_COMPILER", "CMAKE_MAKE_PROGRAM"]]
    for command in [
        [cmake, "--install", ROOT / "build", "--prefix", prefix],
        [prefix / "bin/lightproof", "study", scene, "-o", "out", "--size", "32x18", "--runs", "2", "--advice", "0"],
        [*configure, f"-DCMAKE_PREFIX_PATH={prefix};{cache.get('CMAKE_PREFIX_PATH', '')}"],
        [cmake, "--build", build],
        [build / "engine_test", scene, "out/reference.exr"],
    ]:
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert subprocess.run([build / "engine_test", scene, tmp_path / "out/realtime.exr"]).returncode == 1

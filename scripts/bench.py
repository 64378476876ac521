#!/usr/bin/env python3
"""Times what users wait for, and measures its memory. docs/performance.md has the results."""

import argparse
import json
import math
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
BENCH = Path(os.environ.get("LIGHTPROOF_DATA", ".")).resolve() / "bench"
WHOLE_POOL = ["--set", "r.Forward.MaxCulledLightsPerCell=100000"]


@dataclass
class Run:
    output: str
    seconds: float
    peak_gb: float

    def figure(self, label: str) -> float:
        return float(re.findall(re.escape(label) + r"\s+([\d.]+)", self.output)[0])


@dataclass
class Bench:
    program: Path
    device: str
    scratch: Path

    def run(self, *arguments: Any) -> Run:
        takes_device = arguments[0] not in ["--version", "info"] and "--device" not in arguments
        command = [str(self.program), *map(str, arguments), *(["--device", self.device] if takes_device else [])]
        start = time.perf_counter()
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(command, cwd=self.scratch, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            log.seek(0)
            output = log.read()
        if status != 0:
            raise RuntimeError(output)
        return Run(output, seconds, usage.ru_maxrss * 1024 / 1e9)

    def show(self, title: str, *arguments: Any) -> None:
        run = self.run(*arguments)
        print(f"{title:52} {run.seconds:7.2f} s {run.peak_gb:6.2f} GB", flush=True)

    def field(self, count: int, width_m: float, floor: dict[str, Any] | None = None) -> Path:
        """Sphere lights at random over a square floor, of which the camera sees 32x18 m. About 20 reach each point."""
        spacing = width_m / math.sqrt(count)
        place = random.Random(count).uniform
        light = {"type": "sphere", "intensity": 10 * spacing**2, "radius": 0.03 * spacing, "range": 2.7 * spacing}
        half = width_m / 2
        scene = {
            "size": [1920, 1080],
            "ev100": 4,
            "camera": {"position": [0, 20, 0], "look_at": [0, 0, 0], "up": [0, 0, -1], "fov_y": 48.5},
            "objects": [floor or {"shape": "plane", "scale": width_m}],
            "lights": [{**light, "position": [place(-half, half), spacing, place(-half, half)]} for _ in range(count)],
        }
        (self.scratch / "field.json").write_text(json.dumps(scene))
        return self.scratch / "field.json"

    def terrain(self, side: int, width_m: float) -> dict[str, Any]:
        """A PLY file of 2 side^2 triangles."""
        x, z = np.meshgrid(*[np.linspace(-width_m / 2, width_m / 2, side + 1)] * 2)
        points = np.dstack([x, 0.1 * np.sin(3 * x) * np.cos(2 * z), z]).astype("<f4")
        corner = np.arange((side + 1) ** 2).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
        faces = np.empty(2 * side**2, [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"] = 3
        faces["corners"] = (corner + np.array([0, side + 1, 1, 1, side + 1, side + 2])).reshape(-1, 3)
        header = ["ply", "format binary_little_endian 1.0", f"element vertex {(side + 1) ** 2}"]
        header += [f"property float {axis}" for axis in "xyz"]
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"]
        (self.scratch / "terrain.ply").write_bytes("\n".join(header).encode() + points.tobytes() + faces.tobytes())
        return {"file": "terrain.ply"}


def lights(bench: Bench) -> None:
    for title, growth_power in [("a wider level", 0.5), ("a denser view", 0)]:
        for count in [1000, 10_000, 100_000]:
            scene = bench.field(count, 40 * (count / 1000) ** growth_power)
            run = bench.run("bench", scene, "--frames", 2, "--runs", 3, *WHOLE_POOL)
            reference, realtime = run.figure("one sample of every light"), run.figure("all but the G-buffer")
            print(f"{title}, {count:6} lights: reference {reference:.3f} s, MegaLights {realtime:.2f} ms", flush=True)


def characters(bench: Bench) -> None:
    """A frame's whole time, with the host's work and the G-buffer. Each knight runs on the spot."""
    path = bench.field(1000, 40)
    scene = json.loads(path.read_text())
    knight = {"file": str(BENCH.parent / "characters/Knight.glb"), "clip": "Running_A", "scale": 0.45}
    runs = 40 if bench.device == "cuda" else 2
    for side in [1, 10]:
        crowd = {**knight, "position": [-13.5, 0, -7.2], "array": {"count": [side, 1, side], "step": [3, 0, 1.6]}}
        path.write_text(json.dumps({**scene, "objects": [*scene["objects"], crowd]}))
        few, many = (bench.run("simulate", path, "--runs", n, "-o", "x.png").seconds for n in [runs // 2, runs])
        print(f"{side**2:3} knights: {1000 * (many - few) / (32 * (runs - runs // 2)):.2f} ms a frame", flush=True)


def threads(bench: Bench) -> None:
    def work(count: int) -> list[float]:
        options = ["--device", "cpu", "--threads", count]
        direct = bench.run(
            "bench", BENCH / "staircase-point.json", "--only", "reference", "--size", "640x360", *options
        )
        paths = bench.run("render", ROOT / "scenes/cornell-box.json", "-o", "x.png", "--spp", 128, *options)
        realtime = bench.run(
            "bench", BENCH / "living-room-game.json", "--only", "realtime", "--frames", 2, "--runs", 3, *options
        )
        return [
            direct.figure("one sample of every light"),
            paths.figure("rays in"),
            realtime.figure("all but the G-buffer"),
        ]

    cores = os.cpu_count() or 1
    for name, one, all_cores in zip(["direct", "paths", "MegaLights"], work(1), work(cores), strict=True):
        print(f"{name}: {one / all_cores:.1f}x on {cores} cores", flush=True)


def memory(bench: Bench) -> None:
    scene = [bench.field(100_000, 400, bench.terrain(2237, 400)), "--size", "3840x2160"]
    bench.show("load 10 M triangles and 100,000 lights", "info", scene[0])
    bench.show("render them at 4K", "render", *scene, "--direct", "--spp", 2, "-o", "x.exr")
    bench.show("simulate them at 4K", "simulate", *scene, "--frames", 2, "--runs", 2, "-o", "x.exr")
    bench.show(
        "study them at 4K",
        "study",
        *scene,
        "--frames",
        2,
        "--runs",
        16,
        "--target-error",
        0.05,
        "--advice",
        1,
        "-o",
        "out",
    )


def growth(bench: Bench) -> None:
    scene = [ROOT / "scenes/effects/behind-wall.json", "--size", "480x270"]
    for samples in [16, 1024]:
        bench.show(f"render, {samples} samples", "render", *scene, "--spp", samples, "-o", "x.exr")
    for runs, frames in [(16, 4), (128, 4), (16, 64)]:
        bench.show(
            f"study, {runs} runs of {frames} frames", "study", *scene, "--runs", runs, "--frames", frames, "-o", "out"
        )


def commands(bench: Bench) -> None:
    room, small = BENCH / "living-room-game.json", ROOT / "scenes/cornell-box.json"
    size = "1920x1080" if bench.device == "cuda" else "480x270"
    bench.show("start-up", "--version")
    bench.show("render a 16x16 Cornell box", "render", small, "--size", "16x16", "-o", "x.exr")
    bench.show("load the staircase", "info", BENCH / "staircase-point.json")
    bench.show(
        "and build its hierarchy", "render", BENCH / "staircase-point.json", "--direct", "--size", "8x8", "-o", "x.exr"
    )
    bench.show(f"study the living room at {size}", "study", room, "--size", size, "-o", "out")
    bench.show(f"probe it at {size}", "probe", room, "--size", size, "--pixel", "200,200")
    bench.show(f"sweep 24 of its settings at {size}", "sweep", room, "--size", size, "-o", "out")
    zoo = [ROOT / "scenes/light-zoo.json", "--size", "3840x2160"]
    bench.show("render 4K, with an EXR of 26 channels", "render", *zoo, "--direct", "--spp", 2, "-o", "truth.exr")
    bench.run("simulate", *zoo, "--frames", 1, "--runs", 4, "-o", "game.exr")
    bench.show("compare at 4K", "compare", "truth.exr", "game.exr")
    bench.show("and write its report", "compare", "truth.exr", "game.exr", "-o", "out")


def flip(bench: Bench) -> None:
    """Our whole command, which reads the files and finds every other figure too, against their FLIP of arrays."""
    import flip_evaluator
    import OpenEXR

    scene = [BENCH / "living-room-game.json", "-o", "x.exr"]
    images = []
    for name, command in [
        ("a.exr", ["render", *scene, "--direct", "--spp", 1]),
        ("b.exr", ["simulate", *scene, "--frames", 1]),
    ]:
        bench.run(*command)
        images.append(OpenEXR.File(str(bench.scratch / "x.exr")).channels()["RGB"].pixels + np.float32(0.01))
        OpenEXR.File({}, {"RGB": images[-1]}).write(str(bench.scratch / name))
    run = bench.run("compare", "a.exr", "b.exr", "--json", "--device", "cpu")
    start = time.perf_counter()
    theirs = flip_evaluator.evaluate(*images, "HDR", applyMagma=False)[1]
    seconds, ours = time.perf_counter() - start, run.figure('"flip":')
    print(f"flip-evaluator {theirs:.5f} in {seconds:.2f} s; compare {ours:.5f} in {run.seconds:.2f} s")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        part.__name__: part for part in [commands, lights, characters, threads, memory, growth, flip]
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--program", type=Path, default=ROOT / "build/lightproof")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            parts[part](Bench(arguments.program.resolve(), arguments.device, Path(scratch)))


if __name__ == "__main__":
    main()

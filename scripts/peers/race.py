#!/usr/bin/env python3
"""Times Lightproof, Cycles and Mitsuba to 1% relative RMS error, on the same cores.

It needs bpy, mitsuba, trimesh, scipy, pillow and OpenEXR, and the benchmark scenes in LIGHTPROOF_DATA.
"""

import argparse
import importlib
import math
import multiprocessing
import os
import re
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import OpenEXR
from description import Floats, describe

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("LIGHTPROOF_DATA", "."))
TARGET_ERROR = 0.01
# Direct light goes through pixel centres, and paths through a box filter.
RACES = {
    "point-direct": (DATA / "bench/staircase-point.json", True),
    "area-direct": (DATA / "bench/staircase-area.json", True),
    "area-paths": (DATA / "bench/staircase-area.json", False),
    "hall-paths": (DATA / "scenes/modern-hall/modern-hall.gltf", False),
    "cornell-paths": (ROOT / "scenes/cornell-box.json", False),
}
# Paths take a small image, so that a few seconds come near the target and little is extrapolated.
SIZES = {True: (240, 135), False: (80, 45)}
# The benchmark scenes' own. A pixel's noise does not depend on the size if it is sampled at its centre, but its cost
# does, so that is measured here too.
FULL_SIZE = (1920, 1080)


@dataclass
class Race:
    scene: Path
    direct: bool
    size: tuple[int, int]
    threads: int
    seeds: int
    seconds: float  # for each seed
    also_at_full_size: bool


@dataclass
class Runs:
    renderer: str
    images: list[Floats]
    seconds: list[float]
    quarter_images: list[Floats] = field(default_factory=list)  # with a quarter of the samples
    full_size_slowdown: float = 0  # how many times as long it takes at FULL_SIZE; 0 if that was not measured


def run_peer(module: str, race: Race) -> Runs:
    """Loading, compiling and building hierarchies are left out, as they are for Lightproof."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    with tempfile.TemporaryDirectory() as scratch:
        scene = describe(race.scene, race.direct)
        renderer = importlib.import_module(module).Renderer(scene, race.size, race.direct, race.threads, Path(scratch))
        for samples in [1, 16]:
            renderer.render(samples, 0)
        overhead, trial = renderer.render(1, 0)[1], renderer.render(16, 0)[1]
        # Its samplers do best with a power of two.
        samples = 2 ** max(round(np.log2(race.seconds * 15 / max(trial - overhead, 0.01))), 4)
        renderer.render(samples, 0)
        results = [renderer.render(samples, seed + 1) for seed in range(race.seeds)]
        quarters = [renderer.render(samples // 4, seed + 1)[0] for seed in range(race.seeds) if race.direct]
    seconds = [(whole - overhead) * samples / (samples - 1) for _, whole in results]
    runs = Runs(renderer.version, [image for image, _ in results], seconds, quarters)
    if race.also_at_full_size:
        measured = full_size_seconds_per_sample(module, race) * samples / float(np.median(seconds))
        # A peer is never taken to be slower for each pixel than it was at the small size.
        runs.full_size_slowdown = min(measured, math.prod(FULL_SIZE) / math.prod(race.size))
    return runs


def full_size_seconds_per_sample(module: str, race: Race) -> float:
    """From the difference of two short renders, which leaves out all that does not grow with the samples."""
    with tempfile.TemporaryDirectory() as scratch:
        scene = describe(race.scene, race.direct)
        renderer = importlib.import_module(module).Renderer(scene, FULL_SIZE, race.direct, race.threads, Path(scratch))
        few, many = (min(renderer.render(samples, 0)[1] for _ in range(2)) for samples in [4, 16])
    return float(many - few) / 12


def render_once(race: Race, size: tuple[int, int], seed: int) -> tuple[Floats, float]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [ROOT / "build/lightproof", "render", race.scene, "-o", f"{scratch}/image.exr", "--device", "cpu"]
        command += ["--size", "{}x{}".format(*size), "--threads", race.threads, "--seed", seed]
        command += ["--direct", "--target-error", TARGET_ERROR] if race.direct else ["--filter", "box"]
        command += ["--time", race.seconds] if not race.direct else []
        log = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stderr
        image = OpenEXR.File(f"{scratch}/image.exr").channels()["RGB"].pixels
    return image, float(re.findall(r"rays in ([\d.]+) s", log)[0])


def run_lightproof(race: Race) -> Runs:
    results = [render_once(race, race.size, seed) for seed in range(race.seeds)]
    runs = Runs("Lightproof", [image for image, _ in results], [seconds for _, seconds in results])
    if race.also_at_full_size:
        runs.full_size_slowdown = render_once(race, FULL_SIZE, 0)[1] / float(np.median(runs.seconds))
    return runs


def luminance_of(images: list[Floats]) -> Floats:
    return np.asarray(np.array(images, float) @ [0.2126, 0.7152, 0.0722])


def error_of(images: list[Floats], scale: Floats) -> float:
    return float(np.sqrt(np.mean(luminance_of(images).var(axis=0, ddof=1) / scale)))


def report(name: str, entrants: list[Runs]) -> None:
    """Each error is the spread of the renderer's own seeds, relative to one image so that none gains by its noise."""
    common = luminance_of(entrants[0].images).mean(axis=0)
    own_seconds = 0.0
    for runs in entrants:
        brightness = luminance_of(runs.images).mean() / common.mean()
        scale = (common**2 + (0.1 * common.mean()) ** 2) * brightness**2
        error = error_of(runs.images, scale)
        # Points that are stratified over a list of lights beat the usual square root, and a peer gets credit for that.
        order = (
            max(np.log(error_of(runs.quarter_images, scale) / error) / np.log(4), 0.5) if runs.quarter_images else 0.5
        )
        seconds = float(np.median(runs.seconds))
        # Direct light that beats the target gets no credit for it, since it cannot take less than a sample a light.
        is_scaled = error > TARGET_ERROR or not RACES[name][1]
        to_target = seconds * (error / TARGET_ERROR) ** (1 / order) if is_scaled else seconds
        own_seconds = own_seconds or to_target
        how = "extrapolated" if is_scaled else "measured"
        print(
            f"{name:14} {runs.renderer:15} {100 * error:7.2f}% in {seconds:5.2f} s; {to_target:9.1f} s to 1%, {how:12}"
            f" {to_target / own_seconds:8.2f}x; brightness {brightness:.3f}; order {order:.2f}",
            flush=True,
        )
        if runs.full_size_slowdown:
            full_seconds = to_target * runs.full_size_slowdown
            lead = full_seconds / (own_seconds * entrants[0].full_size_slowdown)
            print(f"{'':14} {'at {}x{}'.format(*FULL_SIZE):15} {full_seconds:30.1f} s to 1% {lead:22.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", help=f"any of {', '.join(RACES)}; all by default")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--seconds", type=float, help="roughly, for each seed; by default 20, or 4 for paths")
    parser.add_argument("--peers", nargs="*", default=["cycles", "mitsuba"])
    arguments = parser.parse_args()
    for name in arguments.races or RACES:
        scene, direct = RACES[name]
        seconds = arguments.seconds or (20 if direct else 4)
        race = Race(scene, direct, SIZES[direct], arguments.threads, arguments.seeds, seconds, name == "point-direct")
        entrants = [run_lightproof(race)]
        for peer in arguments.peers:
            # A process each, since they bring their own copies of Embree.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                entrants.append(pool.submit(run_peer, f"with_{peer}", race).result())
        report(name, entrants)


if __name__ == "__main__":
    main()

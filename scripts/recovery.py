#!/usr/bin/env python3
"""Hides random values of the guesses in captures of the calibration scenes, and sees whether `calibrate` finds them."""

import argparse
import json
import math
import random
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "scenes/calibration"
CAPTURES = 4

# Each scene has its console files, and the plausible range of each guess that it isolates.
SCENES: dict[str, tuple[list[str], dict[str, tuple[float, float]]]] = {
    "dim-lights": (["unfiltered"], {"EarlyCull.BrightnessScale": (0.3, 2), "FadeWeakLights.Width": (0.1, 3)}),
    "overflow": (["unfiltered", "overflow"], {"Grid.NearDepth": (10, 200)}),
    "edges": (
        ["unfiltered"],
        {
            "Upsampling.PlaneTolerance": (0.005, 0.1),
            "Upsampling.NormalPower": (1, 32),
            "ScreenTraces.RelativeThickness": (0.0025, 0.01),
        },
    ),
    "filters": (
        ["filters"],
        {
            "Confidence.Ramp": (0.1, 0.5),
            "Confidence.Penumbra": (0.1, 0.8),
            "Temporal.HistoryMissReach": (1.25, 4),
            "Spatial.ErrorThreshold": (0.005, 0.1),
        },
    ),
}
# One of each confounded pair is held at its default.
HELD = {"overflow": ["Grid.FarDepth=100000"], "filters": ["Confidence.Start=0.5"]}


def draw(name: str, low: float, high: float, numbers: random.Random) -> float:
    power = numbers.uniform(math.log2(low), math.log2(high))
    return float(f"{2 ** (round(power) if name.endswith('Power') else power):.3g}")


def trial(program: Path, scene: str, seed: int, hides: bool) -> None:
    files, ranges = SCENES[scene]
    numbers = random.Random(f"{scene} {seed}")
    hidden = {f"lightproof.{name}": draw(name, *ends, numbers) for name, ends in ranges.items() if hides}
    common = [f"{FOLDER / scene}.json", *(f"--cvars={FOLDER / name}.ini" for name in files)]
    common += [f"--set={held}" for held in HELD.get(scene, [])]

    def run(*arguments: str) -> None:
        done = subprocess.run([program, *arguments], check=False, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)

    with tempfile.TemporaryDirectory() as folder:
        captures = [f"{folder}/{i}.exr" for i in range(CAPTURES)]
        for i, capture in enumerate(captures):
            settings = [f"--set={name}={value}" for name, value in hidden.items()]
            run("simulate", *common, *settings, f"--seed={CAPTURES * seed + i}", "-o", capture)
        start = time.monotonic()
        run("calibrate", *common, *captures, f"--seed={seed}", "-o", f"{folder}/fit")
        seconds = time.monotonic() - start
        report = json.loads(Path(folder, "fit/report.json").read_text(encoding="utf-8"))

    misfits = " to ".join(f"{report['unexplained'][when]['misfit']:.2f}" for when in ("before", "after"))
    print(f"{scene}, seed {seed}: {seconds:.1f} s, {report['model_runs']} runs, misfit {misfits}")
    for guess in report["guesses"]:
        if guess["status"] == "held" or (guess["status"] == "no_effect" and guess["name"] not in hidden):
            continue
        truth = hidden.get(guess["name"], guess["default"])
        found = f"{guess['status']} {guess['value']:g} ({guess['low']:g} to {guess['high']:g})"
        missed = "" if guess["low"] <= truth <= guess["high"] else "  MISSED"
        print(f"  {guess['name']:<42} {truth:<8g} {found}{missed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES))
    parser.add_argument("--program", type=Path, default=ROOT / "build/lightproof")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--defaults", action="store_true", help="hide nothing, so that no setting should move")
    arguments = parser.parse_args()
    for scene in arguments.scenes:
        for seed in arguments.seeds:
            trial(arguments.program, scene, seed, not arguments.defaults)


if __name__ == "__main__":
    main()

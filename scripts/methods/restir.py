#!/usr/bin/env python3
"""Prints the tables of docs/restir.md. The benchmark's living room is found through LIGHTPROOF_DATA."""

import os
import tempfile
from pathlib import Path

from program import ROOT, print_heading, print_row, study

VARIANTS = [
    "restir",
    "restir:InitialVisibility=1",
    "restir:InitialVisibility=1,ReSTIR.Unbiased=1",
    "restir:VisibilityReuse=1",
    "restir:KeepsRareSamples=0",
    "megalights:MaxCulledLightsPerCell=1000",
]


def main() -> None:
    scenes = {
        "Living room": (Path(os.environ["LIGHTPROOF_DATA"], "bench/living-room-game.json"), "1920x1080"),
        "Night street": (ROOT / "scenes/night-street.json", "1920x1080"),
        "Penumbra": (ROOT / "tests/python/cases/penumbra.json", "64x64"),
    }
    with tempfile.TemporaryDirectory() as folder:
        reports = [study(scene, Path(folder), VARIANTS, "--size", size) for scene, size in scenes.values()]
        print_heading("`--method`", "Rays a pixel", *(f"{name}: energy, FLIP" for name in scenes))
        for method, row in zip(VARIANTS, zip(*reports, strict=True), strict=True):
            cells = [f"{r['energy_bias']['value']:+.1%}, {r['single_run_metrics']['flip']:.3f}" for r in row]
            print_row(f"`{method}`", f"{row[0]['rays']:.2f}", *cells)

        scene = ROOT / "scenes/methods/moving-lights.json"
        methods = ["restir-gi", "restir-gi:ReSTIRGI.Bounces=8"]
        for report in study(scene, Path(folder), methods, "--runs", 8, "--frames", 16):
            print(f"\n{report['subject']}, at {report['rays']:.1f} rays a pixel: {report['verdict']}")


if __name__ == "__main__":
    main()

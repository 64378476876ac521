#!/usr/bin/env python3
"""Measures how often a sampled study's intervals hold the whole study's figures, and prints a table."""

import argparse
import csv
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
FIGURES = ["visible_share", "typical_bias", "typical_noise", "typical_bias_p95", "typical_noise_p95"]
RANKED_LIGHTS = 10
# A cause below this share is not one that a verdict would name.
LEAST_CAUSE = 0.005

Report = dict[str, Any]


def study(options: argparse.Namespace, scene: Path, *more: object) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        command = [options.program, "study", scene, "-o", folder, "--advice", 0, *more]
        subprocess.run([str(word) for word in command], capture_output=True, check=True)
        report: Report = json.loads(Path(folder, "report.json").read_bytes())
        with open(Path(folder, "lights.csv"), newline="", encoding="utf-8") as file:
            report["losses"] = [
                {
                    key: float(light["energy_lost" + end])
                    for key, end in [("value", ""), ("low", "_low"), ("high", "_high")]
                }
                for light in csv.DictReader(file)
            ]
    return report


def holds(interval: Report, truth: float) -> bool:
    return bool(interval["low"] <= truth <= interval["high"])


def worst_lights(report: Report) -> list[int]:
    losses = report["losses"]
    return sorted(range(len(losses)), key=lambda i: -losses[i]["value"])[:RANKED_LIGHTS]


def row_of(scene: Path, whole: Report, samples: list[Report]) -> str:
    def share(outcomes: list[bool]) -> str:
        return f"{fmean(outcomes):.0%}" if outcomes else ""

    bias = whole["energy_bias"]["value"]
    causes = [i for i, entry in enumerate(whole["ledger"]) if abs(entry["value"]) > LEAST_CAUSE]
    cells = [
        f"{100 * bias:.1f}",
        f"{100 * max(abs(sample['energy_bias']['value'] - bias) for sample in samples):.1f}",
        f"{100 * fmean(sample['energy_bias']['high'] - sample['energy_bias']['value'] for sample in samples):.1f}",
        share([holds(sample["energy_bias"], bias) for sample in samples]),
        share([holds(sample["ledger"][i], whole["ledger"][i]["value"]) for sample in samples for i in causes]),
        *[share([holds(sample[name + "_interval"], whole[name]) for sample in samples]) for name in FIGURES],
        share([holds(s["single_run_metrics"]["flip_interval"], whole["single_run_metrics"]["flip"]) for s in samples]),
        share([holds(s["losses"][i], whole["losses"][i]["value"]) for s in samples for i in worst_lights(whole)]),
        share([i in worst_lights(sample) for sample in samples for i in worst_lights(whole)]),
    ]
    return f"| {scene.stem} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `lightproof study`.")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--sample", default="0.02")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--program", default=ROOT / "build/lightproof")
    parser.add_argument("--jobs", type=int, default=1, help="studies to run at once")
    parser.add_argument("--keep", type=Path, help="a JSON file for every report")
    options, rest = parser.parse_known_args()
    titles = ["Scene", "Energy bias", "Worst miss", "Margin", "energy_bias", "ledger", *FIGURES, "flip", "energy_lost"]
    print(f"| {' | '.join(titles)} | Same lights |\n|{' --- |' * (len(titles) + 1)}")
    choices = [[], *(["--sample", options.sample, "--seed", seed + 1] for seed in range(options.seeds))]
    kept = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        started = [[pool.submit(study, options, scene, *rest, *more) for more in choices] for scene in options.scenes]
        for scene, studies in zip(options.scenes, started, strict=True):
            whole, *samples = kept[scene.stem] = [each.result() for each in studies]
            print(row_of(scene, whole, samples), flush=True)
    if options.keep:
        options.keep.write_text(json.dumps(kept))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures how far a study's verdict moves with its seed and with its number of runs, and prints a table.

Each scene is studied with 4 and with 16 runs, for each seed. Every study is then held to the mean of those with 16.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
HEADLINE = ["energy_bias", "visible_share", "typical_bias", "typical_bias_p95", "typical_noise", "typical_noise_p95"]
RANKINGS = ["energy_lost", "noise_share"]
RANKED_LIGHTS = 5
# A figure that is nearly zero cannot hold to a tenth of itself, so a smaller one counts as this large.
LEAST_FIGURE = 0.02


@dataclass
class Study:
    runs: int
    report: dict[str, Any]
    lights: list[dict[str, str]]

    def figure(self, name: str) -> float:
        return float(self.report[name]["value"] if name == "energy_bias" else self.report[name])

    def advice(self) -> list[str]:
        """The problems whose remedies help, the best first."""
        return [advice["problem"] for advice in self.report["advice"] if advice["helps"]]


def run_studies(options: argparse.Namespace, rest: list[str], scene: Path) -> list[Study]:
    """There are none if the scene has no light for the method."""
    studies = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in options.seeds:
            for runs in (4, 16):
                command = [options.program, "study", scene, "-o", folder, "--seed", seed, "--runs", runs, *rest]
                result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
                if "nothing to judge" in result.stderr:
                    return []
                result.check_returncode()
                with open(Path(folder, "lights.csv"), newline="", encoding="utf-8") as file:
                    lights = list(csv.DictReader(file))
                studies.append(Study(runs, json.loads(Path(folder, "report.json").read_bytes()), lights))
    return studies


def headline_drift(studies: list[Study], name: str) -> float:
    usual = fmean(study.figure(name) for study in studies if study.runs == 16)
    return max(abs(study.figure(name) - usual) for study in studies) / max(abs(usual), LEAST_FIGURE)


def ranking_drift(studies: list[Study], column: str) -> float:
    """How much less the lights that a study ranks first are to blame than those that truly are first."""
    shares = [[float(light[column]) for light in study.lights] for study in studies]
    long_ones = [values for values, study in zip(shares, studies, strict=True) if study.runs == 16]
    usual = [fmean(values) for values in zip(*long_ones, strict=True)]

    def blame_of_first(values: list[float]) -> float:
        return sum(usual[i] for i in sorted(range(len(values)), key=lambda i: -values[i])[:RANKED_LIGHTS])

    best = blame_of_first(usual)
    return max(best - blame_of_first(values) for values in shares) / max(best, LEAST_FIGURE)


def agreeing(answers: list[object]) -> str:
    return f"{max(answers.count(answer) for answer in answers)} of {len(answers)}"


def row_of(scene: Path, studies: list[Study]) -> str:
    drifts = [headline_drift(studies, name) for name in HEADLINE] + [ranking_drift(studies, name) for name in RANKINGS]
    cells = [f"**{drift:.0%}**" if drift > 0.1 else f"{drift:.0%}" for drift in drifts]
    cells += [agreeing([study.advice()[:1] for study in studies]), agreeing([set(study.advice()) for study in studies])]
    return f"| {scene.stem} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `lightproof study`.")
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--seeds", type=lambda text: text.split(","), default="1,2,3")
    parser.add_argument("--program", default=ROOT / "build/lightproof")
    parser.add_argument("--jobs", type=int, default=1, help="scenes to study at once")
    parser.add_argument("--keep", type=Path, help="a JSON file for every report")
    options, rest = parser.parse_known_args()
    titles = ["Scene", *HEADLINE, *RANKINGS, "Same first advice", "Same advice"]
    print(f"| {' | '.join(titles)} |\n|{' --- |' * len(titles)}")
    reports = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda scene: run_studies(options, rest, scene), options.scenes)
        for scene, studies in zip(options.scenes, results, strict=True):
            if studies:
                print(row_of(scene, studies), flush=True)
                reports[scene.stem] = [study.report for study in studies]
    if options.keep:
        options.keep.write_text(json.dumps(reports))


if __name__ == "__main__":
    main()

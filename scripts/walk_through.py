#!/usr/bin/env python3
"""Runs the two studies of docs/walk-through.md, prints their verdicts, and remakes the page's pictures.

Needs Chromium, and `pip install matplotlib numpy OpenEXR playwright`. LIGHTPROOF names another program to run.
"""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import OpenEXR
from matplotlib import pyplot
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("LIGHTPROOF", str(ROOT / "build/lightproof"))
SCENE = ROOT / "scenes/effects/behind-wall.json"
GATES = ["--fail-if", "typical_noise>0.01", "--fail-if", "abs_energy_bias>0.01"]


def picture_path(name: str) -> Path:
    return ROOT / f"docs/images/walk-through-{name}"


def study(scene: Path, folder: Path, *options: str) -> None:
    command = [PROGRAM, "study", str(scene), "-o", str(folder), "--size", "480x270", "--device", "cpu", *options]
    subprocess.run(command, check=True)


def channel(path: Path, name: str) -> npt.NDArray[np.float64]:
    return np.asarray(OpenEXR.File(str(path)).channels()[name].pixels, dtype=np.float64)


def displayed(radiance: npt.NDArray[np.float64], ev100: float) -> npt.NDArray[np.float64]:
    exposed = radiance * 2**-ev100
    return np.asarray((exposed / (0.25 + exposed)) ** (1 / 2.2), dtype=np.float64)


def draw_plan(panel: Any, scene: dict[str, Any]) -> None:
    """The scene from above, with x to the right and z downwards, as in the camera's image."""
    for lights, colour in zip(scene["lights"], ("darkorange", "steelblue"), strict=True):
        places = list(itertools.product(*map(range, lights["array"]["count"])))
        x, _, z = (np.array(lights["position"]) + np.array(places) * lights["array"]["step"]).T
        panel.scatter(x, z, color=colour, s=18)
        panel.text(x.max() + 0.2, z.min() - 0.4, f"{len(places)} lights\nof {lights['intensity']} cd", ha="right")
    wall_x = scene["objects"][1]["position"][0]
    panel.axvline(wall_x, color="saddlebrown", linewidth=4)
    panel.text(wall_x + 0.3, 2.2, "wall", va="center")
    camera_x, _, camera_z = scene["camera"]["position"]
    panel.scatter(camera_x, camera_z, color="black", marker="^")
    panel.text(camera_x, camera_z + 0.7, "camera", ha="center", va="center")
    panel.set(title="From above", xlim=(-7, 4.2), ylim=(2.7, -3.6), aspect="equal")


def draw_scene(scene: dict[str, Any], folder: Path) -> None:
    figure, panels = pyplot.subplots(1, 3, figsize=(14, 3), layout="constrained")
    draw_plan(panels[0], scene)
    panels[1].imshow(displayed(channel(folder / "reference.exr", "RGB"), scene["ev100"]))
    panels[1].set(title="The reference")
    panels[2].imshow(displayed(channel(folder / "realtime.exr", "single_run"), scene["ev100"]))
    panels[2].set(title="One run of the MegaLights model")
    for panel in panels:
        panel.set(xticks=[], yticks=[])
    figure.savefig(picture_path("scene.jpg"), dpi=100, pil_kwargs={"quality": 94})


def draw_noise(before: Path, after: Path) -> None:
    figure, panels = pyplot.subplots(1, 2, figsize=(10, 2.9), layout="constrained")
    for panel, folder, title in zip(panels, (before, after), ("Before the fix", "After the fix"), strict=True):
        shown = panel.imshow(100 * channel(folder / "analysis.exr", "rel_noise.Y"), cmap="magma", vmin=0, vmax=10)
        panel.set(title=title, xticks=[], yticks=[])
    figure.colorbar(shown, label="Noise of one run, %")
    figure.savefig(picture_path("noise.jpg"), dpi=100, pil_kwargs={"quality": 90})


def photograph_report(folder: Path) -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1366, "height": 900})
        page.goto((folder / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        for section in ("ledger", "lights"):
            page.locator(f"#{section}").screenshot(path=picture_path(f"{section}.png"))


def main() -> None:
    scene = json.loads(SCENE.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        study(SCENE, before)
        study(before / "fixed.json", after, *GATES)
        draw_scene(scene, before)
        draw_noise(before, after)
        photograph_report(before)


if __name__ == "__main__":
    main()

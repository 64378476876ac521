#!/usr/bin/env python3
"""Renders the same scenes in Lightproof and Mitsuba 3, and prints the table in docs/validation.md.

Needs `pip install mitsuba OpenEXR numpy` and LLVM. The staircase needs LIGHTPROOF_DATA.
Exits with 1 if a total differs by more than 0.1%, or a tile by more than four standard errors.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mitsuba as mi
import numpy as np
import numpy.typing as npt
import OpenEXR
from mitsuba_scene import Json, sum_every_light, translate

Array = npt.NDArray[np.float64]

ROOT = Path(__file__).parent.parent
SIZE = (64, 64)
TILES_ACROSS = 4
MITSUBA_SEEDS = 32
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def bundled(name: str) -> Json:
    scene: Json = json.loads((ROOT / "scenes" / name).read_text())
    return scene


def blocks() -> Json:
    """The glossy scene's matte and metal parts, unlit."""
    scene = bundled("glossy.json")
    scene["objects"] = [entry for entry in scene["objects"] if entry["material"] not in ("lamp", "frosted")]
    del scene["sky"]
    return scene


def area_lights(_: Path) -> Json:
    rect = {"type": "rect", "position": [-3, 3, -1], "look_at": [0, 0, 0], "up": [0, 1, 0], "width": 2, "height": 1}
    sphere = {"type": "sphere", "position": [3, 3, 1], "radius": 0.6, "intensity": 20, "color": [0.4, 0.7, 1]}
    scene = blocks()
    # A metal box over the metal plate would throw caustics that neither renderer converges on in minutes.
    scene["objects"][-1]["material"] = "chalk"
    return {**scene, "lights": [{**rect, "intensity": 30, "color": [1, 0.8, 0.5]}, sphere]}


def image_sky(folder: Path) -> Json:
    """Smooth and finely sampled, because the two renderers place a texel's centre slightly differently."""
    v, u = (np.mgrid[:2048, :4096] + 0.5) / np.array([2048, 4096])[:, None, None]
    glow = 30 * np.exp(-((u - 0.35) ** 2 * 4 + (v - 0.3) ** 2) / 0.004)
    pixels = np.stack([0.3 + glow, 0.4 + 0.8 * glow, 0.9 - 0.5 * v + 0.5 * glow], axis=-1)
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"RGB": pixels.astype("f4")}).write(str(folder / "sky.exr"))
    return {**blocks(), "sky": {"texture": str(folder / "sky.exr"), "rotation": 40}}


def write_flat_ply(gltf_path: Path, out: Path) -> None:
    """The triangles alone, of a glTF file without transforms: renderers differ over shading normals."""
    gltf = json.loads(gltf_path.read_text())
    buffers = [(gltf_path.parent / entry["uri"]).read_bytes() for entry in gltf["buffers"]]

    def triples(index: int) -> Array:
        accessor = gltf["accessors"][index]
        view = gltf["bufferViews"][accessor["bufferView"]]
        kind = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        count = accessor["count"] * (3 if accessor["type"] == "VEC3" else 1)
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        return np.frombuffer(buffers[view["buffer"]], kind, count, offset).reshape(-1, 3)

    parts = [part for mesh in gltf["meshes"] for part in mesh["primitives"]]
    corners = np.concatenate([triples(p["attributes"]["POSITION"])[triples(p["indices"]).astype(int)] for p in parts])
    mesh = mi.Mesh("flat", 3 * len(corners), len(corners))
    arrays = mi.traverse(mesh)
    arrays["vertex_positions"] = corners.ravel()
    arrays["faces"] = np.arange(3 * len(corners), dtype="u4")
    arrays.update()
    mesh.write_ply(str(out))


def staircase(folder: Path) -> Json:
    data = Path(os.environ["LIGHTPROOF_DATA"])
    write_flat_ply(data / "scenes/staircase/staircase.gltf", folder / "staircase.ply")
    scene: Json = json.loads((data / "bench/staircase-point.json").read_text())
    scene["materials"] = {"chalk": {"base_color": [0.5, 0.5, 0.5], "specular": 0}}
    scene["objects"] = [{"file": str(folder / "staircase.ply"), "material": "chalk"}]
    return scene


@dataclass
class Case:
    make: Callable[[Path], Json]
    samples: int
    mitsuba_samples: int
    bounces: int | None = None
    exact: bool = False  # sums every light at pixel centres, in place of Mitsuba's path tracer


CASES = {
    "cornell": Case(lambda _: bundled("cornell-box.json"), 4096, 32768),
    "glossy": Case(lambda _: bundled("glossy.json"), 4096, 8192),
    "area-lights": Case(area_lights, 16384, 16384),
    "sky": Case(image_sky, 4096, 8192),
    "staircase": Case(staircase, 1024, 262144, bounces=0),
    "staircase-exact": Case(staircase, 2, 0, bounces=0, exact=True),
}


def tile_sums(image: Array) -> Array:
    """For each tile, and last for the whole image."""
    tiles = image.reshape(TILES_ACROSS, SIZE[1] // TILES_ACROSS, TILES_ACROSS, -1).sum(axis=(1, 3), dtype=float)
    return np.append(tiles.ravel(), tiles.sum())


def render_lightproof(scene: Json, case: Case, folder: Path) -> tuple[Array, Array]:
    (folder / "scene.json").write_text(json.dumps(scene))
    options = ["--size", f"{SIZE[0]}x{SIZE[1]}", "--device", "cpu", "--spp", str(case.samples)]
    options += ["--filter", "center" if case.exact else "box"]
    options += [] if case.bounces is None else ["--bounces", str(case.bounces)]
    command = [str(ROOT / "build/lightproof"), "render", str(folder / "scene.json"), "-o", str(folder / "out.exr")]
    subprocess.run(command + options, check=True, stdout=subprocess.DEVNULL)
    channels = OpenEXR.File(str(folder / "out.exr"), separate_channels=True).channels()
    image = np.stack([channels[name].pixels for name in "RGB"], axis=-1)
    return tile_sums(image @ LUMINANCE), tile_sums(channels["variance_luminance.Y"].pixels)


def render_mitsuba(scene: Json, case: Case) -> tuple[Array, Array]:
    loaded = translate(scene, SIZE, case.bounces)
    if case.exact:
        by_light = (LUMINANCE @ np.array(sum_every_light(loaded, SIZE, 4e-6))).reshape(SIZE[1], SIZE[0], -1)
        return tile_sums(by_light.sum(axis=-1)), np.zeros(TILES_ACROSS**2 + 1)
    samples = case.mitsuba_samples // MITSUBA_SEEDS
    images = (np.array(mi.render(loaded, spp=samples, seed=seed)) for seed in range(MITSUBA_SEEDS))
    sums = np.array([tile_sums(image @ LUMINANCE) for image in images])
    return sums.mean(axis=0), sums.var(axis=0, ddof=1) / MITSUBA_SEEDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    names = parser.parse_args().cases or list(CASES)
    mi.set_variant("llvm_ad_rgb")
    print("| Scene | Total against Mitsuba | Standard error | Largest tile z |\n| --- | --- | --- | --- |")
    agreed = True
    for name in names:
        if name.startswith("staircase") and "LIGHTPROOF_DATA" not in os.environ:
            print(f"| {name} | skipped: LIGHTPROOF_DATA is not set | | |")
            continue
        with tempfile.TemporaryDirectory() as folder:
            scene = CASES[name].make(Path(folder))
            ours, our_variance = render_lightproof(scene, CASES[name], Path(folder))
            theirs, their_variance = render_mitsuba(scene, CASES[name])
        # Both renderers sum in floats, which leaves a tile of plain sky with rounding but no variance.
        error = np.sqrt(our_variance + their_variance + (1e-5 * theirs) ** 2 + 1e-30)
        difference, largest_z = ours[-1] / theirs[-1] - 1, np.abs((ours - theirs) / error)[:-1].max()
        print(f"| {name} | {difference:+.3%} | {error[-1] / theirs[-1]:.3%} | {largest_z:.1f} |", flush=True)
        agreed = agreed and abs(difference) < 1e-3 and largest_z < 4
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())

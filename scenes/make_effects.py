#!/usr/bin/env python3
"""Writes effects/: a small scene for each of MegaLights' known effects, and its twin where the remedy is content."""

import json
import math
import random
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MATERIALS = {
    "chalk": {"base_color": [0.6, 0.6, 0.6], "specular": 0},
    "clay": {"base_color": [0.6, 0.3, 0.15], "specular": 0},
    "wet": {"base_color": [0.01, 0.01, 0.01], "roughness": 0.12},
    "leaf": {"base_color": [0.2, 0.5, 0.1], "opacity_texture": "../textures/paving-color.png", "alpha_cutoff": 0.38},
}


def stage(lights: list[Json], *objects: Json, floor: str = "chalk", **more: Any) -> Json:
    objects = ({"shape": "plane", "material": floor, "scale": 4000}, *objects)
    return {
        "version": 1,
        "size": [192, 108],
        "ev100": 2,
        "camera": {"position": [0, 3, 4], "look_at": [0, 0, 0], "fov_y": 40},
        "materials": {name: MATERIALS[name] for name in sorted({entry["material"] for entry in objects})},
        "objects": objects,
        "lights": lights,
        **more,
    }


def box(position: list[float], scale: list[float] | float, **more: Any) -> Json:
    return {"shape": "box", "material": "clay", "position": position, "scale": scale, **more}


def point(position: list[float], candela: float, **more: Any) -> Json:
    return {"type": "point", "position": position, "intensity": candela, **more}


def grid(count: list[int], step: list[float]) -> Json:
    return {"count": count, "step": step}


def scattered(count: int, candela: float, **more: Any) -> list[Json]:
    """Low, unequal lights in strong colours."""
    draw = random.Random(3)
    lights = []
    for index in range(count):
        position = [round(draw.uniform(low, high), 2) for low, high in ((-4, 4), (0.5, 1), (-4, 2))]
        color = [1 if channel == index % 3 else 0.05 for channel in range(3)]
        lights.append(point(position, round(candela * draw.uniform(0.3, 2), 2), color=color, **more))
    return lights


def behind_wall(channels: list[int], wall_keys: list[Json]) -> Json:
    bright = point([-5, 2, -2], 60, array=grid([2, 2, 6], [-0.5, 0.5, 0.8]), channels=channels)
    dim = point([-1, 2, -1], 6, color=[1, 0.7, 0.4], array=grid([2, 1, 2], [1.5, 0, 1.5]))
    wall = box([-4.5, 2, 0], [0.2, 4, 40], keyframes=wall_keys)
    camera = {"position": [0, 4, 1.5], "look_at": [0, 0, 0], "fov_y": 40}
    return stage([dim, bright], wall, camera=camera, ev100=4 if wall_keys else 2)


def soft_box(size_m: float) -> Json:
    light = {"type": "rect", "position": [0, 3, -1], "direction": [0, -1, 0], "intensity": 60}
    slab = box([-5, 2.1, -1], [10, 0.05, 8])
    return stage([{**light, "width": size_m, "height": size_m}], slab)


def panel(height_m: float) -> Json:
    light = {"type": "rect", "position": [0, height_m, -2], "direction": [0, 0, 1], "width": 2, "height": 1.6}
    return stage([{**light, "intensity": 120}])


def wet_street() -> Json:
    lamps = [point([x, 4, -38], 25, radius=0.15, array={"count": 7, "step": [0, 0, -4]}) for x in (-5, -2, 2, 5)]
    camera = {"position": [0, 1.6, 4], "look_at": [0, 0.6, -4], "fov_y": 25}
    return stage(lamps, floor="wet", camera=camera, ev100=2)


def switched(keyframes: list[Json]) -> Json:
    others = point([-3, 2, -2], 0.5, color=[0.3, 0.5, 1], array=grid([3, 1, 2], [3, 0, 3]))
    return stage([others, point([0, 2.5, 0], 15, color=[1, 0.7, 0.4], keyframes=keyframes)])


def moving(light_count: int) -> Json:
    """The same light, from one lamp or from a tight cluster of them."""
    cluster = point([-2, 3, -1], 80 / light_count, array={"count": light_count, "step": [0.001, 0, 0]})
    path = [{"time": 0, "position": [-1.4, 0.8, -0.5]}, {"time": 0.5, "position": [0.4, 0.8, -0.5]}]
    return stage([cluster], box([0, 0, 0], [0.3, 0.3, 2], keyframes=path))


def character(light_count: int) -> Json:
    cluster = point([-2, 3, 2], 120 / light_count, array={"count": light_count, "step": [0.001, 0, 0]})
    walker = {"file": "walker.gltf", "clip": "walk", "material": "clay", "position": [-1, 0, 0]}
    return stage([cluster], walker, camera={"position": [0, 4, 2.4], "look_at": [0, 0.5, -0.3], "fov_y": 40})


def scenes() -> dict[str, Json]:
    sun = {"type": "directional", "direction": [1, -1, -0.4], "intensity": 6}
    posts = box([-2, 0.5, -1], [0.3, 1, 0.3], array=grid([4, 1, 2], [1.3, 0, 1.6]))
    bars = box([-1.5, 0.5, -0.8], [0.025, 1, 0.025], array={"count": 16, "step": [0.2, 0, 0]})
    ball = {"shape": "sphere", "material": "chalk", "position": [0, 1, 0], "scale": 2}
    leaves = {"shape": "plane", "material": "leaf", "position": [-1.6, 1.6, -0.4], "scale": 3.5}
    wall_leaves = [{"time": 0.05, "position": [-4.5, 2, 0]}, {"time": 0.06, "position": [-4.5, -9, 0]}]
    dusk = {"type": "directional", "direction": [math.sqrt(3), -1, 0], "intensity": 10}
    return {
        "overlapping": stage([point([-2, 6, -2], 1.5, array=grid([20, 1, 20], [0.2, 0, 0.2]))], posts),
        "scattered": stage(scattered(60, 3)),
        "scattered-short-range": stage(scattered(60, 6, range=1.3)),
        "behind-wall": behind_wall([0], []),
        "behind-wall-channels": behind_wall([1], []),
        "wall-removed": behind_wall([0], wall_leaves),
        "large-source": soft_box(2.5),
        "small-source": soft_box(0.02),
        "sunk": panel(0.1),
        "lifted": panel(0.81),
        "wet-street": wet_street(),
        "sun": stage([sun, *scattered(8, 6)], posts),
        "thin-bars": stage([point([0, 2, -4], 300)], bars, camera={"position": [0, 2, 2.2], "look_at": [0, 0, 0]}),
        "proxy": stage([dusk], {**ball, "proxy": "cube.obj"}, camera={"position": [-3, 3, 3], "look_at": [0, 1, 0]}),
        "foliage": stage([{**sun, "intensity": 10}], leaves),
        "switched": switched([{"time": 0, "on": False}, {"time": 0.24, "on": True}]),
        "dimmed": switched([{"time": 0.235, "intensity": 0}, {"time": 0.245, "intensity": 15}]),
        "moving-shadow": moving(16),
        "moving-shadow-one-light": moving(1),
        "character": character(16),
        "character-one-light": character(1),
    }


def cube(half_m: float) -> str:
    corners = [f"v {x} {y} {z}\n" for x in (-half_m, half_m) for y in (-half_m, half_m) for z in (-half_m, half_m)]
    return "".join(corners) + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


def main() -> None:
    folder = Path(__file__).parent / "effects"
    (folder / "cube.obj").write_text(cube(0.42))
    for name, scene in scenes().items():
        lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in scene.items())
        (folder / f"{name}.json").write_text("{\n" + lines + "\n}\n")


if __name__ == "__main__":
    main()

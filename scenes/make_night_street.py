#!/usr/bin/env python3
"""Writes night-street.json and its paving textures, beside this file. It needs only the standard library."""

import json
import math
import random
import struct
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Vector = Sequence[float]

HALF_WIDTH_M = 4.6
LENGTH_M = 48.0
SHOP_WIDTH_M = 6.0
WARM = (1.0, 0.62, 0.28)
NEON = [(1.0, 0.08, 0.35), (0.05, 0.75, 1.0), (1.0, 0.45, 0.05), (0.55, 0.15, 1.0), (0.1, 1.0, 0.55)]
BULBS = [WARM, (1.0, 0.16, 0.1), WARM, (0.15, 0.45, 1.0), (1.0, 0.8, 0.2), (0.2, 1.0, 0.4), (1.0, 0.2, 0.7)]
WALLS = [(0.42, 0.2, 0.14), (0.5, 0.45, 0.38), (0.22, 0.28, 0.34), (0.52, 0.38, 0.22), (0.3, 0.32, 0.27)]


def rounded(values: Vector) -> list[float]:
    return [round(value, 3) for value in values]


class Street:
    def __init__(self) -> None:
        self.random = random.Random(7)
        self.objects: list[dict[str, Any]] = []
        self.lights: list[dict[str, Any]] = []
        self.materials: dict[str, dict[str, Any]] = {
            "paving": {
                "base_color_texture": "textures/paving-color.png",
                "roughness_texture": "textures/paving-roughness.png",
                "texture_repeat": [3, 14],
            },
            "kerb": {"base_color": [0.3, 0.3, 0.31], "roughness": 0.6},
            "iron": {"base_color": [0.05, 0.05, 0.055], "roughness": 0.4},
            "board": {"base_color": [0.006, 0.006, 0.008], "specular": 0},
            "wood": {"base_color": [0.36, 0.2, 0.1], "roughness": 0.6},
            "stone": {"base_color": [0.55, 0.52, 0.47], "roughness": 0.7},
            "leaves": {"base_color": [0.09, 0.22, 0.06], "roughness": 0.6},
            "dark window": {"base_color": [0.02, 0.025, 0.04], "roughness": 0.35},
        }

    def paint(self, color: Vector, glow: float = 0.0) -> str:
        """The name of a material of this colour, which may glow with it."""
        name = ("glow " if glow else "paint ") + " ".join(f"{c * (glow or 1):.2f}" for c in color)
        emission = {"base_color": [0.1, 0.1, 0.1], "emission": rounded([c * glow for c in color])}
        self.materials[name] = emission if glow else {"base_color": rounded(color), "roughness": 0.75}
        return name

    def add(self, shape: str, material: str, position: Vector, size: Vector, **more: Any) -> None:
        self.objects.append(
            {"shape": shape, "material": material, "position": rounded(position), "scale": rounded(size), **more}
        )

    def light(self, name: str, kind: str, position: Vector, color: Vector, candela: float, **more: Any) -> None:
        entry = {"name": name, "type": kind, "position": rounded(position), "color": rounded(color)}
        self.lights.append({**entry, "intensity": candela, **more})


def add_house(street: Street, side: int, z: float, index: int) -> None:
    """A shop under two or three floors of flats. `side` is -1 for the left of the street and 1 for the right."""
    front = side * HALF_WIDTH_M
    floors = street.random.choice([2, 3, 3])
    height = 4.2 + 2.7 * floors
    wall = street.paint(WALLS[index % len(WALLS)])
    street.add("box", wall, (front + side * 2, height / 2, z), (4, height, SHOP_WIDTH_M - 0.1))
    for y in (3.7, height):
        street.add("box", "stone", (front, y, z), (0.5, 0.22, SHOP_WIDTH_M - 0.02))
    for floor in range(floors):
        for bay in (-1.9, 0.0, 1.9):
            y = 5.3 + 2.7 * floor
            lit = street.random.random() < 0.4
            pane = street.paint(WARM, street.random.choice([1.5, 3.0])) if lit else "dark window"
            street.add("box", pane, (front, y, z + bay), (0.06, 1.4, 0.9))
            street.add("box", "iron", (front, y, z + bay), (0.12, 1.42, 0.06))
            street.add("box", "stone", (front, y - 0.78, z + bay), (0.4, 0.12, 1.2))
    for bay in (-0.95, 0.95):
        beam = {"direction": [side * 0.12, 1, 0], "inner_angle": 8, "outer_angle": 30, "radius": 0.03, "range": 8}
        color = NEON[(index * 2 + 1) % len(NEON)] if index % 3 == 0 else WARM
        street.light(f"uplight {index}{'ab'[bay > 0]}", "spot", (front - side * 0.4, 3.95, z + bay), color, 200, **beam)
    add_shop(street, side, z, index)


def add_shop(street: Street, side: int, z: float, index: int) -> None:
    front = side * HALF_WIDTH_M
    neon = NEON[index % len(NEON)]
    glow = [WARM, (1.0, 0.42, 0.12), (1.0, 0.75, 0.45)][index % 3]
    street.add("box", street.paint(glow, 4.5), (front, 1.6, z - 0.6), (0.06, 1.8, 3.2))
    street.add("box", "wood", (front, 1.1, z - 0.6), (0.07, 0.05, 3.18), array={"count": 3, "step": [0, 0.5, 0]})
    for ware in range(14):
        tall, shelf = street.random.uniform(0.15, 0.36), 1.125 + 0.5 * street.random.randrange(2)
        # No two faces share a plane: which of them a ray meets would be left to rounding.
        depth = 0.08 + 0.002 * ware
        wares = street.paint(street.random.choice(NEON), 1.2)
        street.add("box", wares, (front, shelf + tall / 2, z + street.random.uniform(-2.1, 0.9)), (depth, tall, 0.2))
    window = {"direction": [-side, 0, 0], "width": 3.2, "height": 1.8, "range": 10}
    street.light(f"shop window {index}", "rect", (front - side * 0.05, 1.6, z - 0.6), glow, 75, **window)
    mullions = {"count": 5, "step": [0, 0, 0.8]}
    street.add("box", "iron", (front - side * 0.14, 1.6, z - 2.2), (0.08, 1.9, 0.09), array=mullions)
    street.add("box", "wood", (front, 1.25, z + 1.95), (0.14, 2.3, 1.0))
    for stripe, color in enumerate([[0.6 * c + 0.05 for c in neon], [0.7, 0.68, 0.62]]):
        stripes = {"count": 5 - stripe, "step": [0, 0, 0.8]}
        position = (front - side * 0.6, 2.95, z - 2.2 + 0.4 * stripe)
        street.add("box", street.paint(color), position, (1.3, 0.04, 0.4), rotation=[0, 0, side * 24], array=stripes)

    # A blade sign, lit by a neon tube on the side that the camera sees.
    sign = (front - side * 0.85, 5.0, z + 2.9)
    street.add("box", "board", sign, (0.9, 2.2, 0.1))
    rows = {"count": 4, "step": [0, 0.5, 0]}
    street.add("box", street.paint(neon, 16), (sign[0], 4.25, sign[2] + 0.06), (0.6, 0.16, 0.04), array=rows)
    tube = {"axis": [0, 1, 0], "length": 1.9, "radius": 0.03, "range": 19}
    street.light(f"neon sign {index}", "tube", (sign[0] - side * 0.2, 5.0, sign[2] + 0.45), neon, 110, **tube)
    add_furniture(street, side, z, index)


def add_furniture(street: Street, side: int, z: float, index: int) -> None:
    x = side * (HALF_WIDTH_M - 1.3)
    street.add("cylinder", "iron", (side * 2.55, 0.45, z - 2), (0.13, 0.9, 0.13), array={"count": 3, "step": [0, 0, 2]})
    if index % 3 == 2:
        street.add("box", "wood", (x, 0.4, z), (0.8, 0.6, 0.8))
        street.add("cylinder", "wood", (x, 1.3, z), (0.1, 1.6, 0.1))
        for _ in range(9):
            offset = [street.random.uniform(-0.4, 0.4) for _ in range(3)]
            street.add("sphere", "leaves", (x + offset[0], 2.1 + offset[1], z + offset[2]), (0.55, 0.5, 0.55))
        return
    for table, along in enumerate((-1.4, 0.9)):
        street.add("cylinder", "stone", (x, 0.85, z + along), (0.8, 0.04, 0.8))
        street.add("cylinder", "iron", (x, 0.48, z + along), (0.07, 0.72, 0.07))
        stools = {"count": 2, "step": [0, 0, 1.3]}
        street.add("cylinder", "wood", (x, 0.58, z + along - 0.65), (0.36, 0.05, 0.36), array=stools)
        street.add("cylinder", "iron", (x, 0.34, z + along - 0.65), (0.06, 0.45, 0.06), array=stools)
        street.add("cylinder", street.paint(WARM, 30), (x, 0.92, z + along), (0.07, 0.1, 0.07))
        street.light(f"candle {index}{'ab'[table]}", "point", (x, 1.06, z + along), WARM, 2, radius=0.02, range=2.5)


def add_festoon(street: Street, index: int, z: float, skew: float) -> None:
    """A sagging string of bulbs across the street. The camera cannot see lights, so each hangs under a glowing bead."""
    count = 25
    for bulb in range(count):
        across = 2 * (bulb + 0.5) / count - 1
        x, y, along = across * HALF_WIDTH_M, 5.3 + 1.3 * across**2, z + across * skew
        color = BULBS[(bulb + 3 * index) % len(BULBS)]
        street.add("sphere", street.paint(color, 14), (x, y, along), (0.085, 0.085, 0.085))
        street.light(f"festoon {index}.{bulb}", "point", (x, y - 0.13, along), color, 4, range=15)


def add_tower(street: Street) -> None:
    z = -LENGTH_M - 2
    street.add("box", street.paint(WALLS[1]), (0, 9, z - 2), (14, 18, 4))
    street.add("cylinder", "stone", (-3.75, 4, z + 0.8), (0.6, 8, 0.6), array={"count": 6, "step": [1.5, 0, 0]})
    street.add("box", "stone", (0, 8.3, z + 0.6), (9.2, 0.6, 1.6))
    street.add("cylinder", street.paint((1, 0.9, 0.65), 12), (0, 12.5, z), (3, 0.2, 3), rotation=[90, 0, 0])
    for x in (-3, 0, 3):
        beam = {"look_at": [x, 8, z], "inner_angle": 15, "outer_angle": 50, "range": 24}
        street.light(f"floodlight {x}", "spot", (x, 0.3, z + 6), (0.2, 0.45, 1), 900, **beam)


def write_grey_png(path: Path, side: int, shade: Callable[[float, float], float]) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (b"\0" + bytes(round(255 * shade(x / side, y / side)) for x in range(side)) for y in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b"")
    )


def write_paving(folder: Path) -> None:
    """Flagstones in running bond, with puddles. Both images tile."""

    def stone(u: float, v: float) -> float | None:
        """A number from 0 to 1 for each stone, and none in the joints."""
        row = int(v * 8)
        across = u * 6 + row / 2
        in_joint = across % 1 < 0.04 or (v * 8) % 1 < 0.05
        return None if in_joint else random.Random(8 * (int(across) % 6) + row).random()

    def wetness(u: float, v: float) -> float:
        waves = [(1, 1, 0.3), (2, -1, 1.9), (-1, 2, 4.0), (3, 2, 0.8), (-4, 3, 2.7)]
        height = sum(math.sin(math.tau * (a * u + b * v) + phase) / math.hypot(a, b) for a, b, phase in waves)
        return min(max(0.5 + 1.2 * height, 0), 1)

    def color(u: float, v: float) -> float:
        tone = stone(u, v)
        return 0.14 if tone is None else 0.4 + 0.1 * tone - 0.12 * wetness(u, v)

    def roughness(u: float, v: float) -> float:
        tone = stone(u, v)
        return (0.6 if tone is None else 0.27 + 0.1 * tone) * (1 - 0.5 * wetness(u, v))

    folder.mkdir(exist_ok=True)
    write_grey_png(folder / "paving-color.png", 384, color)
    write_grey_png(folder / "paving-roughness.png", 384, roughness)


def main() -> None:
    street = Street()
    street.add("plane", "paving", (0, 0, -24), (12, 1, 60))
    for side in (-1, 1):
        street.add("box", "kerb", (side * (HALF_WIDTH_M - 0.9), 0.06, -24), (2, 0.12, 60))
    for row in range(int(LENGTH_M / SHOP_WIDTH_M)):
        for side in (-1, 1):
            add_house(street, side, -SHOP_WIDTH_M * (row + 0.5), 2 * row + (side > 0))
    for index in range(20):
        add_festoon(street, index, -2.5 - 2.2 * index, 1.0 if index % 2 else -1.0)
    add_tower(street)

    head = {
        "version": 1,
        "description": "A wet street at night, written by make_night_street.py.",
        "size": [960, 540],
        "ev100": 3.5,
        "camera": {"position": [-1.0, 2.1, 1.6], "look_at": [1.0, 1.9, -12], "fov_y": 56},
    }
    # One entry a line, so that changes read well in a diff.
    parts = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
    materials = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in street.materials.items())
    parts.append(f' "materials": {{\n{materials}\n }}')
    for key, entries in (("objects", street.objects), ("lights", street.lights)):
        parts.append(f' "{key}": [\n' + ",\n".join(f"  {json.dumps(entry)}" for entry in entries) + "\n ]")
    folder = Path(__file__).parent
    (folder / "night-street.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")
    write_paving(folder / "textures")


if __name__ == "__main__":
    main()

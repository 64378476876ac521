#!/usr/bin/env python3
"""Writes effects/walker.gltf: a skinned figure of boxes, 1.7 m tall, with the clips "walk" and "stand"."""

import base64
import itertools
import json
import math
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Each joint has its parent's number, and its place in the rest pose.
JOINTS = {
    "hips": (None, (0, 0.9, 0)),
    "left thigh": (0, (0, 0.9, -0.11)),
    "left shin": (1, (0, 0.45, -0.11)),
    "right thigh": (0, (0, 0.9, 0.11)),
    "right shin": (3, (0, 0.45, 0.11)),
    "left arm": (0, (0, 1.42, -0.3)),
    "right arm": (0, (0, 1.42, 0.3)),
}
# A limb is a column with a half size along x and z. Each of its rings has a height, and follows two joints equally.
LIMBS = [
    (0, (0.12, 0.22), [(0.9, 0, 0), (1.45, 0, 0)]),
    (0, (0.1, 0.1), [(1.48, 0, 0), (1.7, 0, 0)]),
    (-0.11, (0.08, 0.08), [(0, 2, 2), (0.45, 1, 2), (0.9, 0, 1)]),
    (0.11, (0.08, 0.08), [(0, 4, 4), (0.45, 3, 4), (0.9, 0, 3)]),
    (-0.3, (0.05, 0.05), [(0.75, 5, 5), (1.45, 0, 5)]),
    (0.3, (0.05, 0.05), [(0.75, 6, 6), (1.45, 0, 6)]),
]
SPEED_M_PER_S = 2.5
STRIDE_S = 0.8


class Arrays:
    """Collects accessors, each in a buffer of its own."""

    def __init__(self) -> None:
        self.lists: Json = {"accessors": [], "bufferViews": [], "buffers": []}

    def add(self, rows: Sequence[Sequence[float]], code: str = "f") -> int:
        width, number = len(rows[0]), len(self.lists["accessors"])
        data = b"".join(struct.pack(f"<{width}{code}", *row) for row in rows)
        columns = list(zip(*struct.iter_unpack(f"<{width}{code}", data), strict=True))
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        self.lists["buffers"].append({"byteLength": len(data), "uri": uri})
        self.lists["bufferViews"].append({"buffer": number, "byteLength": len(data)})
        accessor: Json = {"bufferView": number, "componentType": 5126 if code == "f" else 5121, "count": len(rows)}
        accessor |= {"type": {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}")}
        if width <= 3:
            accessor |= {"min": [min(c) for c in columns], "max": [max(c) for c in columns]}
        self.lists["accessors"].append(accessor)
        return number


def body(arrays: Arrays) -> Json:
    positions: list[list[float]] = []
    joints, corners = [], []
    for middle_z, (half_x, half_z), rings in LIMBS:
        first = len(positions)
        for (height, one, other), (x, z) in itertools.product(rings, [(1, 1), (1, -1), (-1, -1), (-1, 1)]):
            positions.append([x * half_x, height, middle_z + z * half_z])
            joints.append((one, other))
        top = len(positions) - 4
        quads = [(first + 3, first + 2, first + 1, first), (top, top + 1, top + 2, top + 3)]
        for ring, i in itertools.product(range(first, top, 4), range(4)):
            quads.append((ring + i, ring + (i + 1) % 4, ring + 4 + (i + 1) % 4, ring + 4 + i))
        corners += [[corner] for a, b, c, d in quads for corner in (a, b, c, a, c, d)]
    attributes = {
        "POSITION": arrays.add(positions),
        "JOINTS_0": arrays.add([(a, 0 if a == b else b, 0, 0) for a, b in joints], "B"),
        "WEIGHTS_0": arrays.add([(1, 0, 0, 0) if a == b else (0.5, 0.5, 0, 0) for a, b in joints]),
    }
    return {"primitives": [{"attributes": attributes, "indices": arrays.add(corners, "B")}]}


def clip(arrays: Arrays, name: str, times_s: list[float], vigour: float) -> Json:
    def swing(reach: float, lead: float, bend: float = 0) -> list[list[float]]:
        angles = [vigour * (reach * math.sin(2 * math.pi * (t / STRIDE_S + lead)) - bend) for t in times_s]
        return [[0, 0, math.sin(angle / 2), math.cos(angle / 2)] for angle in angles]

    path = [[vigour * SPEED_M_PER_S * t, 0.9, 0] for t in times_s]
    legs = [swing(0.6, 0), swing(0.5, -0.25, 0.5), swing(0.6, 0.5), swing(0.5, 0.25, 0.5)]
    tracks = [path, *legs, swing(0.7, 0.5), swing(0.7, 0)]
    times = arrays.add([[t] for t in times_s])
    targets = [{"node": joint, "path": "rotation" if joint else "translation"} for joint in range(len(tracks))]
    return {
        "name": name,
        "samplers": [{"input": times, "output": arrays.add(track)} for track in tracks],
        "channels": [{"sampler": number, "target": target} for number, target in enumerate(targets)],
    }


def main() -> None:
    arrays = Arrays()
    places = [place for _, place in JOINTS.values()]
    nodes: list[Json] = []
    for name, (parent, place) in JOINTS.items():
        start = (0, 0, 0) if parent is None else places[parent]
        nodes.append({"name": name, "translation": [round(a - b, 6) for a, b in zip(place, start, strict=True)]})
        if parent is not None:
            nodes[parent].setdefault("children", []).append(len(nodes) - 1)
    inverse_binds = arrays.add([[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for x, y, z in places])
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, len(nodes)]}],
        "nodes": [*nodes, {"name": "body", "mesh": 0, "skin": 0}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": inverse_binds}],
        "meshes": [body(arrays)],
        "animations": [clip(arrays, "walk", [key / 10 for key in range(17)], 1), clip(arrays, "stand", [0], 0)],
        **arrays.lists,
    }
    (Path(__file__).parent / "effects/walker.gltf").write_text(json.dumps(model) + "\n")


if __name__ == "__main__":
    main()

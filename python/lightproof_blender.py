"""Exports a Blender level as a Lightproof scene file, with a GLB beside it.

As an add-on, it is under File > Export. As a script, either of these runs it:

    python lightproof_blender.py LEVEL.blend -o SCENE.json
    blender -b --python lightproof_blender.py -- LEVEL.blend -o SCENE.json
"""

import argparse
import contextlib
import hashlib
import io
import itertools
import json
import math
import os
import re
import struct
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

try:
    import bpy
except ImportError as missing:
    if __name__ != "__main__":
        raise
    print(f"error: this needs Blender, or a Python with its bpy package ({missing})", file=sys.stderr)
    sys.exit(2)

import numpy as np
from bpy_extras.io_utils import ExportHelper
from mathutils import Matrix, Vector
from numpy.typing import NDArray

bl_info = {
    "name": "Lightproof scene",
    "description": "Exports the level with its lights, cameras, world and animation",
    "author": "Lightproof",
    "version": (0, 2, 0),
    "blender": (4, 2, 0),
    "location": "File > Export",
    "category": "Import-Export",
}

Json = dict[str, Any]
Array = NDArray[Any]
T = TypeVar("T")

LUMENS_PER_WATT = 683.0
GENERATOR = "Lightproof's exporter for Blender"
# This turns Blender's +Z up into Lightproof's +Y up.
Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
# glTF's V runs down an image, and Blender's up.
UV_SCALE, UV_OFFSET = np.array([[1, -1], [0, 1]], np.float32)
LUMINANCE = Vector((0.2126, 0.7152, 0.0722))
# A switch comes this many frames early, so that rounding cannot put it after its own frame.
SWITCH_LEAD_FRAMES = 0.01
POSE_TOLERANCE_M = 2e-4
MAX_MORPH_VERTICES = 8_000_000
MAX_INFLUENCES = 8
MAX_UV_SETS = 4


class ExportError(Exception):
    """A fault that the user can mend."""


class Losses:
    """What could not be carried over, with the names of the things that lost it."""

    def __init__(self) -> None:
        self.names: dict[str, dict[str, None]] = {}

    def add(self, name: str, what: str) -> None:
        self.names.setdefault(what, {})[name] = None

    def lines(self) -> list[str]:
        return [what + ": " + ", ".join(f'"{name}"' for name in names) for what, names in self.names.items()]


class Series(Generic[T]):
    """A value over the frames. Only its changes are stored, because most of a level stands still."""

    def __init__(self) -> None:
        self.changes: dict[int, T] = {}
        self.last: T | None = None

    def add(self, frame: int, value: T) -> None:
        if self.last is None or value != self.last:
            self.changes[frame] = self.last = value

    @property
    def first(self) -> T:
        return next(iter(self.changes.values()))

    def over(self, frames: int) -> list[T]:
        """Returns the value at every frame, or just one value if it never changes."""
        values = [self.first]
        for frame in range(frames if len(self.changes) > 1 else 0):
            values.append(self.changes.get(frame, values[-1]))
        return values[1:] or values


@dataclass
class Job:
    scene: Any
    output: Path
    # Files are made here first, so that a failure leaves the last export whole.
    staging: Path
    frames: range
    losses: Losses = field(default_factory=Losses)

    def __post_init__(self) -> None:
        units, render = self.scene.unit_settings, self.scene.render
        self.metres: float = 1.0 if units.system == "NONE" else units.scale_length
        self.fps: float = render.fps / render.fps_base
        self.is_eevee: bool = "EEVEE" in render.engine

    def beside(self, ending: str) -> Path:
        return self.staging / (self.output.stem + ending)


@contextlib.contextmanager
def overriding(owner: Any, **values: Any) -> Iterator[None]:
    before = {key: getattr(owner, key) for key in values}
    try:
        for key, value in values.items():
            setattr(owner, key, value)
        yield
    finally:
        for key, value in before.items():
            setattr(owner, key, value)


@contextlib.contextmanager
def temporary() -> Iterator[Callable[[Any], Any]]:
    """Yields a function that marks a data-block for removal, so that the open file is left as it was."""
    made = []

    def mark(block: Any) -> Any:
        made.append(block)
        return block

    try:
        yield mark
    finally:
        bpy.data.batch_remove(made)


def read_array(collection: Any, attribute: str, width: int, kind: Any = np.float32) -> Array:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, width)


def normalized(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 1e-20, vectors / np.maximum(lengths, 1e-20), [0, 0, 1])


def rounded(values: Any) -> list[float]:
    return [float(f"{value:.8g}") + 0.0 for value in values]


def write_exr(path: Path, rgb: Array) -> None:
    """Takes rows from the top down. Blender's own writer would convert the colours, differently in each version."""
    height, width = rgb.shape[:2]
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(struct.pack("<2s4i", name, 2, 0, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    attributes = [
        ("channels", "chlist", channels),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    header = struct.pack("<2i", 20000630, 2)
    for name, kind, value in attributes:
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    offsets = len(header) + 1 + 8 * height + np.arange(height, dtype="<u8") * (8 + 12 * width)
    with path.open("wb") as file:
        file.write(header + b"\0" + offsets.tobytes())
        for y, row in enumerate(rgb):
            file.write(struct.pack("<2i", y, 12 * width) + row.T[::-1].astype("<f4").tobytes())


def linear_pixels(image: Any) -> Array:
    """Returns a float image's colours from the top row down. Lightproof takes no negative light."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return np.asarray(np.nan_to_num(pixels.reshape(image.size[1], image.size[0], -1)[::-1, :, :3], posinf=0).clip(0))


# Shader nodes


def link_into(socket: Any) -> Any:
    """Returns the link that feeds a socket, past any reroutes and muted nodes, or None."""
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link and link.from_node.type == "REROUTE":
        return link_into(link.from_node.inputs[0])
    if link and link.from_node.mute:
        inner = [inner for inner in link.from_node.internal_links if inner.to_socket == link.from_socket]
        return link_into(inner[0].from_socket) if inner else None
    return link


def node_into(socket: Any) -> Any:
    link = link_into(socket)
    return link.from_node if link else None


def upstream(socket: Any) -> list[Any]:
    """Returns every node that feeds a socket, with the contents of groups."""
    found, waiting = [], [socket]
    while waiting:
        node = node_into(waiting.pop())
        if node and node not in found:
            found.append(node)
            waiting.extend(node.inputs)
            if node.type == "GROUP" and node.node_tree:
                waiting.extend(
                    s for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT" for s in inner.inputs
                )
    return found


def has_nodes(owner: Any) -> bool:
    return bool(owner.node_tree and (bpy.app.version >= (5, 0, 0) or owner.use_nodes))


def output_node(owner: Any) -> Any:
    """Returns the output node of a material, light or world, or None if it is not made of nodes."""
    return owner.node_tree.get_output_node("CYCLES") if has_nodes(owner) else None


def constant(socket: Any) -> Any:
    """Returns a socket's number or colour, or None if a node computes it."""
    link = link_into(socket)
    if link and link.from_node.type != {"RGBA": "RGB"}.get(socket.type, socket.type):
        return None
    return (link.from_socket if link else socket).default_value


def is_animated(*blocks: Any) -> bool:
    tracks = [block.animation_data for block in blocks if block and block.animation_data]
    return any(data.action or data.drivers or data.nla_tracks for data in tracks)


# Lights and cameras


def viewpoint(matrix: Any, job: Job) -> Json:
    axes = (Y_UP @ matrix).to_3x3().col
    forward = -axes[2].normalized() if axes[2].length > 0 else Vector((0, -1, 0))
    up = axes[1] - forward * forward.dot(axes[1])
    return {
        "position": rounded((Y_UP @ matrix).translation * job.metres),
        "direction": rounded(forward),
        "up": rounded((up if up.length > 1e-12 else forward.orthogonal()).normalized()),
    }


def with_keyframes(states: list[Json], job: Job) -> Json:
    """Returns the first state, with keyframes for whatever changes after it."""
    keyframes: dict[float, Json] = {}
    for keys in (["position"], ["direction", "up"], ["intensity"], ["on"]):
        values = [{key: state[key] for key in keys if key in state} for state in states]
        if all(value == values[0] for value in values):
            continue
        for frame, value in enumerate(values):
            if keys == ["on"]:
                if frame == 0 or value != values[frame - 1]:
                    keyframes.setdefault(max(frame - SWITCH_LEAD_FRAMES, 0), {}).update(value)
            elif any(other != value for other in values[max(frame - 1, 0) : frame + 2]):
                keyframes.setdefault(frame, {}).update(value)
    timed = [{"time": round(frame / job.fps, 9), **keyframes[frame]} for frame in sorted(keyframes)]
    return {**states[0], "keyframes": timed} if timed else dict(states[0])


def fixed_part(state: Json, *ignored: str) -> Json:
    """Returns what a keyframe cannot set."""
    keyed = ("position", "direction", "up", "intensity", *ignored)
    return {key: value for key, value in state.items() if key not in keyed}


def same_form(a: Any, b: Any) -> bool:
    """Allows for rounding, which makes a turning object's scale waver."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_form(a[key], b[key]) for key in a)
    return math.isclose(a, b, rel_tol=1e-4) if isinstance(a, float) and isinstance(b, float) else bool(a == b)


def read_camera(camera: Any, job: Job) -> Json:
    lens, render, name = camera.data, job.scene.render, camera.name
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    fits_width = lens.sensor_fit == "HORIZONTAL" or (lens.sensor_fit == "AUTO" and aspect >= 1)
    to_height = 1 / aspect if fits_width else 1
    if lens.dof.use_dof:
        job.losses.add(name, "depth of field is left out")
    if lens.clip_start * job.metres > 0.5:
        job.losses.add(name, "cameras have no clipping planes, so what is nearer than Clip Start is seen")
    if lens.type == "ORTHO":
        shift = Matrix.Translation(Vector((lens.shift_x, lens.shift_y, 0)) * lens.ortho_scale)
        return {
            **viewpoint(camera.matrix_world.normalized() @ shift, job),
            "orthographic_height": lens.ortho_scale * to_height * job.metres,
        }
    if lens.shift_x or lens.shift_y:
        job.losses.add(name, "a perspective camera's shift is left out")
    sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    fov_y = math.degrees(2 * math.atan(sensor * to_height / (2 * lens.lens)))
    return {**viewpoint(camera.matrix_world, job), "fov_y": min(fov_y, 179.0)}


def read_point_or_spot(light: Any, scale: Any, name: str, job: Job) -> tuple[Json, float, float]:
    """Like the two below, this returns the light's keys, its intensity for each watt, and its area."""
    radius = light.shadow_soft_size
    area = 4 * math.pi * radius**2 if radius > 0 else 4
    form: Json = {"radius": radius * job.metres} if radius > 0 else {}
    if radius > 0 and light.use_soft_falloff:
        job.losses.add(name, "Soft Falloff is left out, so surfaces within ten radii are over 1% brighter")
    # Cycles ignores the unit scale, so the same image takes more light over longer distances.
    lumens = LUMENS_PER_WATT * job.metres**2
    if light.type == "POINT":
        return {"type": "point", **form, "unit": "lm"}, lumens, area
    form = {"type": "spot", **form, "outer_angle": math.degrees(light.spot_size) / 2, "blend": light.spot_blend}
    if radius > 0:
        job.losses.add(name, "a spot's radius does not blur the edge of its cone, as it does in Cycles")
    if max(scale) > 1.001 * min(scale):
        form["stretch"] = {"x": scale.x / scale.z, "y": scale.y / scale.z}
    if job.is_eevee and light.use_square:
        job.losses.add(name, "a square spot is exported as a round one")
    # A spot's watts are those of the point light that it is cut from.
    return {**form, "unit": "cd"}, lumens / (4 * math.pi), area


def read_area(light: Any, matrix: Any, name: str, job: Job) -> tuple[Json, float, float]:
    x, y, z = matrix.to_3x3().col
    width = light.size * x.length
    height = (light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size) * y.length
    form: Json = {"type": "rect", "width": width * job.metres, "height": height * job.metres}
    if light.shape in ("DISK", "ELLIPSE"):
        form["ellipse"] = True
    if light.spread < math.pi - 1e-4:
        form["spread"] = max(math.degrees(light.spread), 1.0)
        if light.spread < math.radians(0.99):
            job.losses.add(name, "a spread of under a degree is exported as one degree")
    if any(abs(a.dot(b)) > 1e-2 * a.length * b.length for a, b in ((x, y), (y, z), (z, x))):
        job.losses.add(name, "an area light that is sheared by its parent's scale is exported square")
    area = width * height * (math.pi / 4 if "ellipse" in form else 1)
    return {**form, "unit": "lm"}, LUMENS_PER_WATT * job.metres**2 if area > 1e-16 else 0, area


def read_sun(light: Any) -> tuple[Json, float, float]:
    area = math.pi * math.sin(light.angle / 2) ** 2 if light.angle > 0 else 1
    form = {"type": "directional", "angle": min(math.degrees(light.angle), 180.0), "unit": "lux"}
    return form, LUMENS_PER_WATT, area


def read_light_nodes(light: Any, name: str, job: Job) -> tuple[Json, float, Any]:
    """Returns the keys that a light's nodes add, and their factors on its strength and colour."""
    output = output_node(light)
    if output is None:
        return {}, 1, Vector((1, 1, 1))
    emission = node_into(output.inputs["Surface"])
    if emission is None:
        return {}, 0, Vector((1, 1, 1))
    keys: Json = {}
    strength = color = None
    if emission.type == "EMISSION":
        strength, color = constant(emission.inputs["Strength"]), constant(emission.inputs["Color"])
        source = node_into(emission.inputs["Color"])
        if source and source.type == "BLACKBODY" and (kelvin := constant(source.inputs[0])) is not None:
            keys["temperature"], color = min(max(kelvin, 800.0), 12000.0), (1, 1, 1)
        source = node_into(emission.inputs["Strength"])
        if source and source.type == "TEX_IES" and light.type in ("POINT", "SPOT") and not link_into(source.inputs[0]):
            strength = constant(source.inputs["Strength"])
            if source.mode == "EXTERNAL":
                keys["ies"] = {"file": bpy.path.abspath(source.filepath, library=light.original.library)}
            elif source.ies:
                keys["ies"] = {"text": source.ies.as_string()}
    if strength is None or color is None:
        job.losses.add(name, "a light's nodes are left out, other than Emission, Blackbody and IES Texture")
    return keys, 1 if strength is None else strength, Vector((color or (1, 1, 1))[:3])


def read_light(instance: Any, name: str, job: Job) -> Json | None:
    """Returns the light's entry at this frame, or None if it gives no light."""
    light, matrix = instance.object.data, instance.matrix_world
    scale = Vector([axis.length for axis in matrix.to_3x3().col])
    if light.type != "POINT" and min(scale) == 0:
        return None
    if light.type == "AREA" and light.cycles.is_portal:
        return None
    if light.type == "AREA":
        form, per_watt, area = read_area(light, matrix, name, job)
    elif light.type == "SUN":
        form, per_watt, area = read_sun(light)
    else:
        form, per_watt, area = read_point_or_spot(light, scale, name, job)
    from_nodes, strength, color = read_light_nodes(light, name, job)
    # Temperature, exposure and normalizing came with Blender 4.5.
    strength *= light.energy * 2 ** getattr(light, "exposure", 0) * (1 if getattr(light, "normalize", True) else area)
    color *= Vector(light.color)
    if getattr(light, "use_temperature", False):
        color *= Vector([max(part, 0) for part in light.temperature_color])
    if strength < 0:
        job.losses.add(name, "a light of negative power is left out")
    if strength <= 0 or per_watt == 0 or max(color) <= 0:
        return None

    entry = {**form, **from_nodes, "intensity": strength * per_watt, "color": rounded(color), **viewpoint(matrix, job)}
    if light.type == "SUN":
        del entry["position"]
    elif light.type == "POINT" and "ies" not in entry:
        del entry["direction"], entry["up"]
    if "ies" in entry:
        # Cycles starts a profile's horizontal angles along the light's -Y.
        entry["up"] = rounded(-Vector(entry["up"]))
    if not light.use_shadow:
        entry["cast_shadows"] = False
    for key, flag, factor in [
        ("diffuse_scale", "visible_diffuse", light.diffuse_factor),
        ("specular_scale", "visible_glossy", light.specular_factor),
    ]:
        share = (factor if job.is_eevee else 1.0) * has_flag(instance, flag)
        if share != 1:
            entry[key] = share
    if job.is_eevee and light.type != "SUN" and light.use_custom_distance and light.cutoff_distance > 0:
        entry["range"] = light.cutoff_distance * job.metres
    if group := instance.object.lightgroup:
        entry["group"] = layer_name(group)
    return entry


def layer_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]


def has_flag(instance: Any, flag: str) -> bool:
    """As in Cycles, an instance is hidden from a kind of ray if either it or its instancer is."""
    return bool(getattr(instance.object, flag) and (not instance.parent or getattr(instance.parent, flag)))


def short_hash(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]


def stretch_spot(entry: Json, job: Job) -> None:
    """Uneven scale stretches a spot's cone, which a light function can draw."""
    x, y = entry.pop("stretch").values()
    outer, blend = math.radians(min(entry["outer_angle"], 89)), entry["blend"]
    reach = min(math.tan(outer) * max(x, y) * 1.02, math.tan(math.radians(89)))
    path = job.beside(f".spot-{short_hash([f'{value:.4g}' for value in (x, y, outer, blend)])}.exr")
    if not path.exists():
        across = (np.arange(256) - 127.5) / 128 * reach
        cosine = (1 + (across[None] / x) ** 2 + (across[:, None] / y) ** 2) ** -0.5
        edge = np.clip((cosine - math.cos(outer)) / ((1 - math.cos(outer)) * max(blend, 1e-6)), 0, 1)
        write_exr(path, np.dstack([edge * edge * (3 - 2 * edge)] * 3))
    angle = min(math.degrees(math.atan(reach)), 89.0)
    entry.update(outer_angle=angle, blend=0, function={"texture": path.name, "angle": angle})


def copy_profile(source: Json, name: str, job: Job) -> tuple[str, float]:
    """Writes an IES profile beside the scene, as Cycles reads it. Returns its name, and Cycles' factor at its peak."""
    text = source["text"].encode() if "text" in source else Path(source["file"]).read_bytes()
    tilt, rest = text.split(b"TILT=", 1)[1].split(None, 1)
    numbers = [float(word) for word in re.findall(rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?", rest)]
    # Cycles ignores tilt.
    if tilt == b"INCLUDE":
        numbers = numbers[2 + 2 * int(numbers[1]) :]
    rows, columns = int(numbers[3]), int(numbers[4])
    head, vertical, horizontal, values = np.split(np.array(numbers), [13, 13 + rows, 13 + rows + columns])
    table = values[: rows * columns].reshape(columns, rows)
    if head[5] != 1:
        job.losses.add(name, "an IES profile of type A or B may be turned differently from Cycles'")
    elif horizontal[-1] > 180:
        # Cycles runs the horizontal angles the other way round from the standard.
        if horizontal[0] == 0 and horizontal[-1] < 360:
            horizontal, table = np.r_[horizontal, 360], np.vstack([table, table[0]])
            head[4] += 1
        horizontal, table = 360 - horizontal[::-1], table[::-1]
    lines = [" ".join(f"{value:.9g}" for value in line) for line in (head, vertical, horizontal, *table)]
    path = job.beside(f".profile-{short_hash(text)}.ies")
    path.write_text("\n".join(["IESNA:LM-63-2002", "TILT=NONE", *lines, ""]))
    # Cycles reads a profile at 177.83 lumens to the watt, whatever the rest of the scene assumes.
    return path.name, float(table.max() * head[2] * head[10] * head[11] * 4 * math.pi / 177.83)


@dataclass
class Lamp:
    name: str
    receivers: Any
    shown: bytearray
    states: Series[Json] = field(default_factory=Series)

    def entry(self, job: Job) -> Json:
        first = self.states.first
        factor, form = 1.0, fixed_part(first)
        if "ies" in form:
            try:
                form["ies"], factor = copy_profile(form["ies"], self.name, job)
            except (OSError, ValueError, IndexError):
                job.losses.add(self.name, "an IES file that is missing or cannot be read is left out")
                del form["ies"]
            # In lumens, Lightproof would scale a profile by its flux and not by its peak.
            if form["unit"] == "lm":
                form["unit"], factor = "cd", factor / (4 * math.pi)
        if "stretch" in form:
            stretch_spot(form, job)

        states: list[Json] = []
        for state in self.states.over(len(self.shown)):
            color, first_color = Vector(state["color"]), Vector(first["color"])
            if (color.normalized() - first_color.normalized()).length > 1e-3:
                job.losses.add(self.name, "a light keeps its first hue, though its brightness is animated")
            if not same_form(fixed_part(state, "color"), fixed_part(first, "color")):
                job.losses.add(self.name, "a light keeps its first size, shape and cone")
            intensity = state["intensity"] * factor * color.dot(LUMINANCE) / first_color.dot(LUMINANCE)
            states.append({key: state.get(key, first[key]) for key in ("position", "direction", "up") if key in first})
            states[-1]["intensity"] = rounded([intensity])[0]
        if not all(self.shown):
            states = [{**state, "on": bool(on)} for state, on in zip(itertools.cycle(states), self.shown)]
        return {"name": self.name, **form, **with_keyframes(states, job)}


def linked_objects(collection: Any) -> dict[str, bool]:
    """Returns whether each object of a light-linking collection is included. An exclusion wins."""
    states: dict[str, bool] = {}
    groups = [[member] for member in collection.objects] + [child.all_objects for child in collection.children]
    links = [*collection.collection_objects, *collection.collection_children]
    for members, link in zip(groups, links, strict=True):
        for member in members:
            states[member.name_full] = states.get(member.name_full, True) and link.light_linking.link_state == "INCLUDE"
    return states


# The world


def environment_turn(node: Any) -> float | None:
    """Returns how far an environment texture is turned about the vertical, or None if it is bent in any other way."""
    own = node.texture_mapping
    if any(own.rotation) or any(own.translation) or tuple(own.scale) != (1, 1, 1):
        return None
    link, turn = link_into(node.inputs["Vector"]), 0.0
    if link and link.from_node.type == "MAPPING":
        mapping = link.from_node
        location, rotation, scale = (constant(socket) for socket in list(mapping.inputs)[1:])
        if None in (location, rotation, scale) or any(location) or any(rotation[:2]) or tuple(scale) != (1, 1, 1):
            return None
        turn = math.degrees(rotation[2]) * (1 if mapping.vector_type == "TEXTURE" else -1)
        link = link_into(mapping.inputs["Vector"])
        if link is None:
            return None
    return turn if link is None or link.from_socket.name == "Generated" else None


def bake_world(world: Any, nodes: list[Any], path: Path, job: Job) -> None:
    baked = Path(bpy.app.tempdir, "lightproof-world.exr")
    with temporary() as mark:
        scene = mark(bpy.data.scenes.new("Lightproof"))
        scene.world, scene.frame_current = mark(world.copy()), job.frames[0]
        # Nothing is lit here, so a map for sampling the world would be wasted work.
        scene.world.cycles.sampling_method = "NONE"
        for link in list(output_node(scene.world).inputs["Volume"].links):
            scene.world.node_tree.links.remove(link)
        lens = mark(bpy.data.cameras.new("Lightproof"))
        lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
        scene.camera = mark(bpy.data.objects.new("Lightproof", lens))
        scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
        scene.collection.objects.link(scene.camera)
        render, cycles = scene.render, scene.cycles
        render.engine, render.filepath = "CYCLES", str(baked)
        render.resolution_x, render.resolution_y, render.resolution_percentage = 1024, 512, 100
        render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
        # A sun covers only a few pixels, which need more samples to hold its power.
        may_have_sun = any(node.type == "TEX_ENVIRONMENT" or getattr(node, "sun_disc", False) for node in nodes)
        cycles.samples = 64 if may_have_sun else 2
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.pixel_filter_type = "BOX"
        bpy.ops.render.render(write_still=True, scene=scene.name)
        write_exr(path, linear_pixels(mark(bpy.data.images.load(str(baked)))))
        baked.unlink()


def read_world(job: Job) -> Json | None:
    world = getattr(bpy.context.view_layer, "world_override", None) or job.scene.world
    if world is None:
        return None
    sky: Json = {"intensity": LUMENS_PER_WATT}
    if world.lightgroup:
        sky["group"] = layer_name(world.lightgroup)
    if is_animated(world, world.node_tree):
        job.losses.add(world.name, "the world stays as it is at the first frame")
    output = output_node(world)
    if output is None:
        return {**sky, "color": rounded(world.color)} if any(world.color) else None
    if link_into(output.inputs["Volume"]):
        job.losses.add(world.name, "volumes are left out")
    surface = node_into(output.inputs["Surface"])
    if surface is None:
        return None

    # The middle of Blender's panoramas lies along +X, and that of Lightproof's along Blender's +Y.
    path = job.beside(".sky.exr")
    panorama = {**sky, "texture": path.name, "rotation": -90.0}
    if surface.type in ("BACKGROUND", "EMISSION") and (strength := constant(surface.inputs["Strength"])) is not None:
        intensity = LUMENS_PER_WATT * strength
        color, source = constant(surface.inputs["Color"]), node_into(surface.inputs["Color"])
        if strength <= 0 or (color is not None and not any(color[:3])):
            return None
        if color is not None:
            return {**sky, "intensity": intensity, "color": rounded(color[:3])}
        if source.type == "TEX_ENVIRONMENT" and source.image:
            image, turn = source.image, environment_turn(source)
            if not image.size[0]:
                raise ExportError(f'the world\'s image "{image.name}" cannot be read from {image.filepath}')
            # Blender hands over the pixels of float images in linear light, but not those of others.
            if turn is not None and source.projection == "EQUIRECTANGULAR" and image.is_float and image.channels >= 3:
                write_exr(path, linear_pixels(image))
                return {**panorama, "intensity": intensity, "rotation": turn - 90}
    nodes = upstream(output.inputs["Surface"])
    if any(node.type == "LIGHT_PATH" for node in nodes):
        job.losses.add(world.name, "a world with a Light Path node is baked as the camera sees it")
    if any(getattr(node, "sun_disc", False) and node.sky_type not in ("PREETHAM", "HOSEK_WILKIE") for node in nodes):
        job.losses.add(world.name, "a Sky Texture's sun is part of the sky, so direct lighting leaves it out")
    bake_world(world, nodes, path, job)
    return panorama


# The GLB


class Glb:
    def __init__(self, document: Json, binary: bytes, job: Job) -> None:
        self.document, self.parts, self.length, self.job = document, [binary], len(binary), job
        self.known: dict[Any, int] = {}
        self.clip: Json = {"name": job.scene.name, "channels": [], "samplers": []}

    def add(self, kind: str, item: Json) -> int:
        items = self.document.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def accessor(self, values: Array, kind: str = "<f4") -> int:
        values = np.ascontiguousarray(values, kind).reshape(len(values), -1)
        if not np.isfinite(values).all():
            raise ExportError("a mesh or a transform holds a number that is not finite")
        data = values.tobytes()
        key = (hashlib.sha256(data).digest(), values.shape, kind)
        if key not in self.known:
            view = self.add("bufferViews", {"buffer": 0, "byteOffset": self.length, "byteLength": len(data)})
            self.parts.append(data + bytes(-len(data) % 4))
            self.length += len(self.parts[-1])
            accessor = {
                "bufferView": view,
                "componentType": {"<f4": 5126, "<u4": 5125, "<u2": 5123}[kind],
                "type": {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]],
                "count": len(values),
                "min": values.min(0).tolist(),
                "max": values.max(0).tolist(),
            }
            self.known[key] = self.add("accessors", accessor)
        return self.known[key]

    def node(self, parent: int, name: str) -> int:
        index = self.add("nodes", {"name": name})
        self.document["nodes"][parent].setdefault("children", []).append(index)
        return index

    def drive(self, node: int, path: str, values: Any, steps: bool = False) -> None:
        """Gives a node's property one value, or one for each frame."""
        values = np.array(values, float)
        self.document["nodes"][node][path] = values[0].tolist()
        if np.ptp(values, axis=0).max() <= 1e-6:
            return
        changes = (values[1:] != values[:-1]).any(1)
        frames = np.flatnonzero(np.r_[True, changes] | np.r_[changes & (not steps), False])
        sampler = {
            "input": self.accessor(np.maximum(frames - SWITCH_LEAD_FRAMES * steps, 0) / self.job.fps),
            "output": self.accessor(values[frames].ravel() if path == "weights" else values[frames]),
            "interpolation": "STEP" if steps else "LINEAR",
        }
        self.clip["channels"].append({"sampler": len(self.clip["samplers"]), "target": {"node": node, "path": path}})
        self.clip["samplers"].append(sampler)

    def turn(self, node: int, quaternions: Any, steps: bool = False) -> None:
        values = normalized_quaternions(np.array(quaternions, float))
        self.drive(node, "rotation", values[:, [1, 2, 3, 0]], steps)

    def place(self, parent: int, name: str, matrices: list[Any]) -> int:
        """Adds a node with one transform, or with one for each frame."""
        node = self.node(parent, name)
        translations, rotations, scales = zip(*(matrix.decompose() for matrix in matrices), strict=True)
        self.drive(node, "translation", translations)
        linear = np.array(matrices)[:, :3, :3]
        rebuilt = np.array([rotation.to_matrix() for rotation in rotations]) * np.array(scales)[:, None]
        if np.abs(rebuilt - linear).max() <= 1e-4 * np.abs(linear).max():
            self.turn(node, rotations)
            self.drive(node, "scale", scales)
            return node
        # A glTF node cannot shear, but a scale between two rotations can.
        left, stretches, right = np.linalg.svd(linear)
        for factor in (left, right.transpose(0, 2, 1)):
            sign = np.sign(np.linalg.det(factor))
            factor[:, :, 2] *= sign[:, None]
            stretches[:, 2] *= sign
        self.turn(node, [Matrix(each).to_quaternion() for each in left @ right])
        # The axes of the stretch can swap from one frame to the next, so they are not blended.
        stretcher = self.node(node, name)
        inner = self.node(stretcher, name)
        self.turn(stretcher, [Matrix(each.T).to_quaternion() for each in right], steps=True)
        self.drive(stretcher, "scale", stretches, steps=True)
        self.turn(inner, [Matrix(each).to_quaternion() for each in right], steps=True)
        return inner

    def write(self, path: Path) -> None:
        if self.clip["channels"]:
            self.document["animations"] = [self.clip]
        if self.length:
            self.document["buffers"] = [{"byteLength": self.length}]
        # The generator comes first, where the next export looks for it.
        document = {"asset": {"generator": GENERATOR, "version": "2.0"}, **self.document}
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        size = 20 + len(text) + (8 + self.length if self.length else 0)
        if size >= 2**32:
            raise ExportError("the level is over the 4 GiB that a GLB can hold. Export fewer frames, or simplify it")
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text)
            if self.length:
                file.writelines([struct.pack("<I4s", self.length, b"BIN\0"), *self.parts])


def normalized_quaternions(values: Array) -> Array:
    """Each keeps to the side of the one before it, so that blending takes the short way round."""
    signs = np.cumprod(np.r_[1, np.where((values[1:] * values[:-1]).sum(1) < 0, -1, 1)])
    return np.asarray(values * (signs / np.linalg.norm(values, axis=1))[:, None])


# Materials

CARRIED_NODES = {
    *("BSDF_PRINCIPLED", "TEX_IMAGE", "NORMAL_MAP", "MAPPING", "UVMAP", "TEX_COORD", "RGB", "VALUE"),
    *("SEPARATE_COLOR", "VERTEX_COLOR", "ATTRIBUTE", "GROUP", "GROUP_INPUT"),
}
# Blender's glTF exporter reads only the Principled BSDF, so simpler shaders are restated as one.
PRINCIPLED_FORMS: dict[str, tuple[dict[str, str], Json]] = {
    "BSDF_DIFFUSE": ({"Color": "Base Color", "Normal": "Normal"}, {"Specular IOR Level": 0}),
    "BSDF_GLOSSY": ({"Color": "Base Color", "Roughness": "Roughness", "Normal": "Normal"}, {"Metallic": 1}),
    "BSDF_GLASS": (
        {"Color": "Base Color", "Roughness": "Roughness", "IOR": "IOR", "Normal": "Normal"},
        {"Transmission Weight": 1},
    ),
    "BSDF_TRANSPARENT": ({}, {"Alpha": 0}),
    "EMISSION": (
        {"Color": "Emission Color", "Strength": "Emission Strength"},
        {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0},
    ),
}


@dataclass(frozen=True)
class Finish:
    """A material on a mesh. The mesh's UV maps decide which set each of its textures reads."""

    material: Any
    uv_maps: tuple[str, ...]


def is_carried(node: Any) -> bool:
    if node.type in ("MIX", "MIX_RGB"):
        return bool(node.blend_type == "MULTIPLY")
    if node.type == "MATH":
        return node.operation in ("MULTIPLY", "ROUND", "LESS_THAN", "GREATER_THAN", "SUBTRACT")
    if node.type == "TEX_COORD":
        return not any(socket.is_linked for socket in node.outputs if socket.name != "UV")
    if node.type == "TEX_IMAGE":
        return bool(node.projection == "FLAT")
    return node.type in CARRIED_NODES or node.type in PRINCIPLED_FORMS


def restate(material: Any, name: str, job: Job) -> None:
    """Rewrites a copy of a material for the glTF exporter, and notes what that will lose."""
    if not has_nodes(material):
        return
    tree = material.node_tree
    output = output_node(material) or tree.nodes.new("ShaderNodeOutputMaterial")
    nodes = upstream(output.inputs["Surface"])
    note_material_losses(material, output, nodes, name, job)
    if any(node.type == "BSDF_PRINCIPLED" for node in nodes):
        return
    # The glTF exporter would make a white metal of anything else, so the nearest shader that it can hold stands in.
    shaders = [node for node in nodes if node.type in PRINCIPLED_FORMS and node.id_data == tree]
    shader: Any = min(shaders, key=lambda node: node.type == "BSDF_TRANSPARENT", default=None)
    if shader:
        sockets, values = PRINCIPLED_FORMS[shader.type]
    elif nodes:
        sockets, values = {}, {"Base Color": material.diffuse_color}
    else:
        # With no surface, Cycles shows a volume's inside, or else black.
        sockets, values = (
            {},
            PRINCIPLED_FORMS["BSDF_TRANSPARENT" if link_into(output.inputs["Volume"]) else "EMISSION"][1],
        )
    principled = tree.nodes.new("ShaderNodeBsdfPrincipled")
    for key, value in values.items():
        principled.inputs[key].default_value = value
    for old, new in sockets.items():
        principled.inputs[new].default_value = shader.inputs[old].default_value
        if link := link_into(shader.inputs[old]):
            tree.links.new(link.from_socket, principled.inputs[new])
    tree.links.new(principled.outputs[0], output.inputs["Surface"])


def note_material_losses(material: Any, output: Any, nodes: list[Any], name: str, job: Job) -> None:
    if is_animated(material, material.node_tree):
        job.losses.add(name, "a material stays as it is at the first frame")
    if link_into(output.inputs["Displacement"]):
        job.losses.add(name, "a material's displacement is left out")
    if link_into(output.inputs["Volume"]):
        job.losses.add(name, "volumes are left out")
    for node in nodes:
        is_grouped_shader = node.type in PRINCIPLED_FORMS and node.id_data != material.node_tree
        if is_grouped_shader or not is_carried(node):
            job.losses.add(name, f"a material's {node.bl_label} node is left out")
        elif node.type == "TEX_IMAGE" and not (node.image and node.image.size[0]):
            job.losses.add(name, "a material's missing image is left out")
        elif node.type == "BSDF_PRINCIPLED":
            for key in ("Subsurface Weight", "Sheen Weight", "Anisotropic", "Thin Film Thickness"):
                if constant(node.inputs[key]) != 0:
                    job.losses.add(name, f"a material's {key} is left out")


def color_attribute(material: Any, mesh: Any) -> Any:
    """Returns the mesh's colour attribute that tints the material, or None."""
    output = output_node(material) if material else None
    for shader in upstream(output.inputs["Surface"]) if output and mesh.color_attributes else []:
        socket = shader.inputs.get("Base Color", shader.inputs.get("Color")) if "BSDF" in shader.type else None
        for node in upstream(socket) if socket else []:
            if node.type == "VERTEX_COLOR":
                return mesh.color_attributes.get(node.layer_name or mesh.color_attributes.default_color_name)
            if node.type == "ATTRIBUTE":
                return mesh.color_attributes.get(node.attribute_name)
    return None


def export_materials(finishes: list[Finish], job: Job) -> tuple[Glb, dict[Finish, int]]:
    """Has Blender's glTF exporter write each material on a triangle, and keeps only the materials and their images."""
    document: Json = {}
    binary, names = b"", {}
    path = job.staging / "materials.tmp.glb"
    with temporary() as mark:
        scene = mark(bpy.data.scenes.new("Lightproof"))
        for finish in (finish for finish in finishes if finish.material):
            mesh = mark(bpy.data.meshes.new("Lightproof"))
            mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
            for name in finish.uv_maps:
                mesh.uv_layers.new(name=name)
            mesh.materials.append(mark(finish.material.copy()))
            restate(mesh.materials[0], finish.material.name, job)
            scene.collection.objects.link(mark(bpy.data.objects.new("Lightproof", mesh)))
            names[finish] = mesh.name
        if names:
            with (
                overriding(bpy.context.window, scene=scene),
                bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                bpy.ops.export_scene.gltf(
                    filepath=str(path), export_format="GLB", use_active_scene=True, export_animations=False
                )
            data = path.read_bytes()
            path.unlink()
            (length,) = struct.unpack_from("<I", data, 12)
            document, binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    by_name = {mesh["name"]: mesh["primitives"][0]["material"] for mesh in document.get("meshes", [])}
    for key in ("asset", "scene", "scenes", "nodes", "meshes", "accessors"):
        document.pop(key, None)
    glb = Glb(document, binary, job)
    indices = {}
    for finish in finishes:
        indices[finish] = by_name[names[finish]] if finish.material else glb.add("materials", default_material())
        material = document["materials"][indices[finish]]
        # Cycles shades and emits from both sides.
        material.update(name=finish.material.name if finish.material else "no material", doubleSided=True)
        extensions = material.setdefault("extensions", {})
        if any(material.get("emissiveFactor", [])):
            emission = extensions.setdefault("KHR_materials_emissive_strength", {})
            emission["emissiveStrength"] = emission.get("emissiveStrength", 1) * LUMENS_PER_WATT
        if "KHR_materials_transmission" in extensions:
            # Cycles' glass is solid, which glTF says with any thickness.
            extensions.setdefault("KHR_materials_volume", {}).setdefault("thicknessFactor", 1)
        if extensions:
            document["extensionsUsed"] = sorted({*document.get("extensionsUsed", []), *extensions})
        else:
            del material["extensions"]
    return glb, indices


def default_material() -> Json:
    """Cycles shades a face with no material as a grey Principled BSDF, which was a Diffuse one before Blender 5."""
    grey = {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0, "roughnessFactor": 0.5}
    matte = {"KHR_materials_specular": {"specularFactor": 0}}
    return {"pbrMetallicRoughness": grey, "extensions": matte if bpy.app.version < (5, 0, 0) else {}}


# Meshes


def armature_of(source: Any) -> Any:
    for modifier in source.modifiers:
        if modifier.type == "ARMATURE" and modifier.show_render and modifier.object and modifier.use_vertex_groups:
            return modifier.object
    return None


class Skin:
    """The bones that move a mesh, in the mesh's own space. Joint 0 stands still, for vertices with no weights."""

    def __init__(self, source: Any, armature: Any) -> None:
        groups = [(group.index, armature.data.bones.get(group.name)) for group in source.vertex_groups]
        bones = {index: bone for index, bone in groups if bone and bone.use_deform}
        joint_of = {index: joint + 1 for joint, index in enumerate(bones)}
        influences = [
            sorted((g.weight, joint_of[g.group]) for g in vertex.groups if g.group in bones and g.weight > 0)[::-1]
            or [(1.0, 0)]
            for vertex in source.data.vertices
        ]
        width = min(-(-max(map(len, influences)) // 4) * 4, MAX_INFLUENCES)
        table = np.array([(each + [(0.0, 0)] * width)[:width] for each in influences])
        self.weights, self.joints = table[..., 0] / table[..., 0].sum(1, keepdims=True), table[..., 1].astype(int)
        self.names = [bone.name for bone in bones.values()]
        to_mesh = source.matrix_world.inverted_safe() @ armature.matrix_world
        self.binds = [Matrix(), *(to_mesh @ bone.matrix_local for bone in bones.values())]
        self.inverse_binds = np.array([bind.inverted_safe() for bind in self.binds])
        self.poses: Series[list[Any]] = Series()

    def follow(self, frame: int, source: Any) -> Array:
        """Records the pose, and returns each vertex's matrix."""
        poses = self.poses.last or self.binds
        if armature := armature_of(source):
            to_mesh = source.matrix_world.inverted_safe() @ armature.matrix_world
            poses = [Matrix()]
            for name, bind in zip(self.names, self.binds[1:], strict=True):
                bone = armature.pose.bones[name]
                poses.append(to_mesh @ bone.matrix @ (to_mesh @ bone.bone.matrix_local).inverted_safe() @ bind)
        self.poses.add(frame, poses)
        matrices = (np.array(poses) @ self.inverse_binds)[:, :3]
        return np.asarray(np.einsum("vi,vijk->vjk", self.weights, matrices[self.joints]))


def transform(matrices: Array, vectors: Array) -> Array:
    return np.asarray(np.einsum("vjk,vk->vj", matrices[:, :, :3], vectors))


def unpose(matrices: Array | None, positions: Array) -> Array:
    if matrices is None:
        return positions.astype(float)
    linear = matrices[:, :, :3].copy()
    # A bone that is scaled to nothing has no inverse, and any rest position will do for it.
    linear[np.abs(np.linalg.det(linear)) < 1e-12] = np.eye(3)
    return np.asarray(np.linalg.solve(linear, (positions - matrices[:, :, 3])[..., None])[..., 0])


class Shape:
    """A mesh as it is rendered, over the frames in which its faces stay the same.

    Bones become a skin. Any other movement, from shape keys, modifiers or cloth, becomes morph targets: a target is
    added whenever those so far cannot reach a frame's vertices.
    """

    def __init__(self, instance: Any, source: Any, materials: tuple[Any, ...], frame: int, job: Job) -> None:
        mesh = instance.object.data
        self.name, self.materials, self.job = source.name, materials, job
        self.corner_vertices = read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
        self.positions = self.latest = read_array(mesh.attributes["position"].data, "vector", 3)
        self.is_flat = mesh.normals_domain == "FACE"
        self.read_faces(mesh)

        is_own_mesh = source.data.as_pointer() == mesh.as_pointer()
        armature = armature_of(source) if is_own_mesh and len(job.frames) > 1 else None
        self.skin = Skin(source, armature) if armature else None
        matrices = self.skin.follow(frame, source) if self.skin else None
        self.rest = unpose(matrices, self.positions)
        self.rest_normals = None if self.is_flat else self.unposed_normals(mesh, matrices)
        self.targets = np.zeros((0, self.rest.size))
        self.weights: Series[list[float]] = Series()
        self.weights.add(frame, [])
        # These sums fit the targets' normals to every frame, by least squares.
        self.weight_products = np.zeros((0, 0))
        self.normal_sums = np.zeros((0, len(self.vertices) * 3))
        self.metres = max(max(map(abs, instance.matrix_world.to_scale())) * job.metres, 1e-9)
        size = float(np.ptp(self.positions, axis=0).max())
        rounding = 1e-6 * float(np.abs(self.positions).max())
        self.tolerance = max(min(POSE_TOLERANCE_M / self.metres, 1e-3 * size), rounding, 1e-9)

    def read_faces(self, mesh: Any) -> None:
        """Splits each vertex wherever its corners differ, as glTF requires."""
        layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
        if len(layers) > MAX_UV_SETS:
            self.job.losses.add(self.name, f"only {MAX_UV_SETS} UV maps are kept")
        layers = layers[:MAX_UV_SETS]
        self.finishes = [Finish(material, tuple(layer.name for layer in layers)) for material in self.materials]
        columns = {}
        for index, layer in enumerate(layers):
            columns[f"TEXCOORD_{index}"] = read_array(layer.uv, "vector", 2) * UV_SCALE + UV_OFFSET
        self.tints = []
        for material in self.materials:
            colors = color_attribute(material, mesh)
            self.tints.append(f"tint {colors.name}" if colors else None)
            if colors:
                values = read_array(colors.data, "color", 4)[:, :3]
                columns[f"tint {colors.name}"] = values[self.corner_vertices] if colors.domain == "POINT" else values
        if not self.is_flat:
            columns["NORMAL"] = read_array(mesh.corner_normals, "vector", 3)
        rows = np.hstack([self.corner_vertices[:, None], *(values.view(np.int32) for values in columns.values())])
        # Most corners equal the first of their vertex, which leaves few to sort.
        first = np.zeros(len(self.positions), int)
        first[self.corner_vertices[::-1]] = np.arange(len(rows))[::-1]
        twin = first[self.corner_vertices]
        odd = np.flatnonzero((rows != rows[twin]).any(1))
        _, kept, inverse = np.unique(rows[odd].view(f"V{rows[0].nbytes}").ravel(), True, True)
        twin[odd] = odd[kept][inverse]
        is_kept = twin == np.arange(len(rows))
        self.corners = np.flatnonzero(is_kept)
        self.vertices = self.corner_vertices[self.corners]
        self.columns = {key: values[self.corners] for key, values in columns.items()}
        self.triangles = (np.cumsum(is_kept) - 1)[twin][read_array(mesh.loop_triangles, "loops", 3, np.int32)]
        faces = read_array(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0]
        slots = read_array(mesh.polygons, "material_index", 1, np.int32)[faces, 0]
        self.slots = np.clip(slots, 0, len(self.materials) - 1)

    def unposed_normals(self, mesh: Any, matrices: Array | None) -> Array:
        normals = read_array(mesh.corner_normals, "vector", 3)[self.corners]
        if matrices is not None:
            normals = transform(matrices[self.vertices, :, :3].transpose(0, 2, 1), normals)
        return normalized(normals)

    def has_faces_of(self, mesh: Any) -> bool:
        if len(mesh.vertices) != len(self.positions):
            return False
        return np.array_equal(read_array(mesh.loops, "vertex_index", 1, np.int32)[:, 0], self.corner_vertices)

    def follow(self, frame: int, mesh: Any, source: Any) -> None:
        positions = read_array(mesh.attributes["position"].data, "vector", 3)
        if np.array_equal(positions, self.latest):
            return
        self.latest = positions
        matrices = self.skin.follow(frame, source) if self.skin else None

        def miss(weights: Array) -> float:
            shape = self.rest + (weights @ self.targets).reshape(-1, 3)
            posed = shape if matrices is None else transform(matrices, shape) + matrices[:, :, 3]
            return float(np.linalg.norm(posed - positions, axis=1).max())

        if miss(np.zeros(len(self.targets))) <= self.tolerance:
            self.weights.add(frame, [])
            return
        offsets = (unpose(matrices, positions) - self.rest).ravel()
        weights = self.targets @ offsets
        has_room = (len(self.targets) + 1) * len(self.vertices) <= MAX_MORPH_VERTICES
        if has_room and miss(weights) > self.tolerance:
            left = offsets - weights @ self.targets
            # A second pass removes what rounding left of the other targets.
            left -= (self.targets @ left) @ self.targets
            if np.abs(left).max() > self.tolerance / 100:
                self.targets = np.vstack([self.targets, left / np.linalg.norm(left)])
                self.weight_products = np.pad(self.weight_products, (0, 1))
                self.normal_sums = np.pad(self.normal_sums, ((0, 1), (0, 0)))
                weights = self.targets @ offsets
        if miss(weights) > max(self.tolerance, 1e-3 / self.metres):
            self.job.losses.add(self.name, "a mesh strays by over a millimetre from Blender's, so export fewer frames")
        self.weights.add(frame, weights.tolist())
        if self.rest_normals is not None:
            self.weight_products += np.outer(weights, weights)
            self.normal_sums += np.outer(weights, self.unposed_normals(mesh, matrices) - self.rest_normals)

    @property
    def is_skinned(self) -> bool:
        return self.skin is not None and (len(self.skin.poses.changes) > 1 or len(self.targets) > 0)

    def morph_weights(self) -> Array:
        rows = self.weights.over(len(self.job.frames))
        return np.array([row + [0] * (len(self.targets) - len(row)) for row in rows], float)

    def write(self, glb: Glb, materials: dict[Finish, int]) -> int:
        columns = {"POSITION": (self.rest if self.is_skinned else self.positions)[self.vertices], **self.columns}
        if self.rest_normals is not None:
            columns["NORMAL"] = self.rest_normals if self.is_skinned else normalized(columns["NORMAL"])
        if self.skin and self.is_skinned:
            for start in range(0, self.skin.joints.shape[1], 4):
                columns[f"JOINTS_{start // 4}"] = self.skin.joints[self.vertices, start : start + 4]
                columns[f"WEIGHTS_{start // 4}"] = self.skin.weights[self.vertices, start : start + 4]
        # The targets are scaled so that their weights stay between -1 and 1.
        peaks = np.abs(self.morph_weights()).max(0)[:, None, None]
        targets = {}
        if len(self.targets):
            targets["POSITION"] = self.targets.reshape(len(peaks), -1, 3)[:, self.vertices] * peaks
            if self.rest_normals is not None:
                scaled = self.weight_products / np.outer(peaks, peaks)
                fitted = np.linalg.solve(scaled + 1e-9 * np.eye(len(peaks)), self.normal_sums / peaks[:, 0])
                targets["NORMAL"] = fitted.reshape(len(peaks), -1, 3)

        primitives = []
        for slot in np.unique(self.slots):
            triangles = self.triangles[self.slots == slot]
            used = np.bincount(triangles.ravel(), minlength=len(self.vertices)) > 0
            attributes = {
                "COLOR_0" if key == self.tints[slot] else key: glb.accessor(
                    values[used], "<u2" if key.startswith("JOINTS") else "<f4"
                )
                for key, values in columns.items()
                if key == self.tints[slot] or key not in self.tints
            }
            indices = glb.accessor((np.cumsum(used) - 1)[triangles].ravel(), "<u4")
            primitive: Json = {"attributes": attributes, "indices": indices, "material": materials[self.finishes[slot]]}
            if targets:
                primitive["targets"] = [
                    {key: glb.accessor(values[index, used]) for key, values in targets.items()}
                    for index in range(len(peaks))
                ]
            primitives.append(primitive)
        return glb.add("meshes", {"name": self.name, "primitives": primitives})


@dataclass
class Placement:
    name: str
    # These are the object and its instancer, for light linking.
    owners: tuple[str, str]
    shape: Shape
    rule: Json
    shown: bytearray
    matrices: Series[Any] = field(default_factory=Series)

    def write(self, glb: Glb, mesh: int) -> None:
        parent, frames, shape = 0, len(self.shown), self.shape
        if not all(self.shown):
            # glTF hides a node by scaling it to nothing.
            parent = glb.node(parent, self.name)
            glb.drive(parent, "scale", [[on] * 3 for on in self.shown], steps=True)
        node = glb.place(parent, self.name, self.matrices.over(frames))
        glb.document["nodes"][node]["mesh"] = mesh
        if shape.skin and shape.is_skinned:
            poses = zip(*shape.skin.poses.over(frames), strict=True)
            names = ["unweighted", *shape.skin.names]
            joints = [
                glb.place(node, f"{self.name}:{name}", list(pose)) for name, pose in zip(names, poses, strict=True)
            ]
            binds = glb.accessor(shape.skin.inverse_binds.transpose(0, 2, 1))
            glb.document["nodes"][node]["skin"] = glb.add("skins", {"joints": joints, "inverseBindMatrices": binds})
        if len(shape.targets):
            weights = shape.morph_weights()
            glb.drive(node, "weights", weights / np.abs(weights).max(0))


# The level


class Level:
    """Everything that Blender would render, gathered one frame at a time."""

    def __init__(self, job: Job) -> None:
        self.job = job
        cameras = sorted(job.scene.objects, key=lambda each: (each != job.scene.camera, each.name))
        self.cameras: dict[Any, Series[Json]] = {}
        for camera in (each for each in cameras if each.type == "CAMERA"):
            if camera.data.type in ("PERSP", "ORTHO"):
                self.cameras[camera] = Series()
            else:
                job.losses.add(camera.name, "a camera that is neither perspective nor orthographic is left out")
        self.lamps: dict[Any, Lamp] = {}
        self.placements: dict[tuple[Any, Shape], Placement] = {}
        self.last_shapes: dict[Any, Shape] = {}

    def gather(self, frame: int, depsgraph: Any) -> None:
        for camera, states in self.cameras.items():
            states.add(frame, read_camera(camera.evaluated_get(depsgraph), self.job))
        # Instances of one mesh share its shape, which is brought up to date once a frame.
        self.shapes_now: dict[Any, Shape] = {}
        self.followed: set[Shape] = set()
        self.override = depsgraph.view_layer.material_override
        for instance in depsgraph.object_instances:
            each, parent = instance.object, instance.parent
            name = each.name_full
            key = (name, parent.name_full, tuple(instance.persistent_id)) if parent else (name, name)
            if key[1] != name:
                name = f"{parent.name}/{each.name}"
            if instance.show_particles and any(s.settings.render_type == "PATH" for s in each.particle_systems):
                self.job.losses.add(name, "hair, point clouds and Grease Pencil are left out")
            if not instance.show_self:
                continue
            # Blender gives curves, text and metaballs a second time, as meshes.
            if each.type == "MESH" and len(each.data.polygons):
                self.gather_mesh(frame, instance, key, name)
            elif each.type == "LIGHT":
                self.gather_light(frame, instance, key, name)
            elif each.type == "VOLUME":
                self.job.losses.add(name, "volumes are left out")
            elif each.type in ("CURVES", "POINTCLOUD", "GPENCIL", "GREASEPENCIL"):
                self.job.losses.add(name, "hair, point clouds and Grease Pencil are left out")
            elif each.type == "CAMERA" and parent:
                self.job.losses.add(name, "a camera inside an instance is left out")

    def gather_light(self, frame: int, instance: Any, key: Any, name: str) -> None:
        state = read_light(instance, name, self.job)
        if state is None:
            return
        if key not in self.lamps:
            links = [each.original.light_linking for each in (instance.object, instance.parent) if each]
            if any(link.blocker_collection for link in links):
                self.job.losses.add(name, "shadow linking is left out")
            receivers = next((link.receiver_collection for link in links if link.receiver_collection), None)
            self.lamps[key] = Lamp(name, receivers, bytearray(len(self.job.frames)))
        self.lamps[key].states.add(frame, state)
        self.lamps[key].shown[frame] = True

    def shape_of(self, frame: int, instance: Any, key: Any) -> Shape:
        mesh, source = instance.object.data, instance.instance_object or instance.object
        slots = [self.override or slot.material for slot in instance.object.material_slots] or [self.override]
        materials = tuple(material.original if material else None for material in slots)
        now = (mesh.as_pointer(), materials)
        if now not in self.shapes_now:
            shape = self.last_shapes.get(key)
            is_rigid = source.type == "MESH" and source.parent_type not in ("ARMATURE", "LATTICE")
            is_rigid = is_rigid and not source.modifiers and not source.original.data.shape_keys
            if shape in self.followed or not (
                shape and shape.materials == materials and (is_rigid or shape.has_faces_of(mesh))
            ):
                shape = Shape(instance, source, materials, frame, self.job)
            elif not is_rigid:
                shape.follow(frame, mesh, source)
            self.shapes_now[now] = shape
            self.followed.add(shape)
        self.last_shapes[key] = self.shapes_now[now]
        return self.shapes_now[now]

    def gather_mesh(self, frame: int, instance: Any, key: Any, name: str) -> None:
        shape = self.shape_of(frame, instance, key)
        is_seen, casts = has_flag(instance, "visible_camera"), has_flag(instance, "visible_shadow")
        rule = {} if casts else {"cast_shadows": False} if is_seen else {"hidden": True}
        if (key, shape) not in self.placements:
            if casts and not is_seen:
                self.job.losses.add(
                    name, "an object that casts shadows cannot be hidden from the camera, so it is seen"
                )
            elif not is_seen:
                self.job.losses.add(name, "an object that only bounced rays can meet is hidden from those too")
            elif not all(has_flag(instance, f"visible_{ray}") for ray in ("diffuse", "glossy", "transmission")):
                self.job.losses.add(name, "an object cannot be hidden from bounced rays alone")
            if instance.object.is_holdout or instance.object.is_shadow_catcher:
                self.job.losses.add(name, "a holdout or a shadow catcher is exported as an ordinary object")
            # The scene file's rules would take these two characters for a pattern.
            name = re.sub(r"[*?]", "_", name)
            self.placements[key, shape] = Placement(name, key[:2], shape, rule, bytearray(len(self.job.frames)))
        placement = self.placements[key, shape]
        if rule != placement.rule:
            self.job.losses.add(name, "an object keeps its first ray visibility")
        placement.matrices.add(frame, instance.matrix_world.copy())
        placement.shown[frame] = True

    def link_lights(self, entries: list[Json]) -> None:
        """Every object is in channel 0, which leaves two channels for light linking."""
        sets: list[dict[str, bool]] = []
        for lamp, entry in zip(self.lamps.values(), entries, strict=True):
            states = linked_objects(lamp.receivers) if lamp.receivers else {}
            if states and states not in sets:
                sets.append(states)
            if states in sets[:2]:
                entry["channels"] = [sets.index(states) + 1]
            elif states:
                self.job.losses.add(lamp.name, "only two sets of light-linked objects fit, so this light reaches all")
        for channel, states in enumerate(sets[:2], 1):
            others = not any(states.values())
            for placement in self.placements.values():
                own, instancer = placement.owners
                if states.get(own, states.get(instancer, others)):
                    placement.rule.setdefault("channels", [0]).append(channel)

    def light_entries(self) -> list[Json]:
        uses, seen = Counter(lamp.name for lamp in self.lamps.values()), Counter[str]()
        entries = [lamp.entry(self.job) for lamp in self.lamps.values()]
        for entry in entries:
            if uses[name := entry["name"]] > 1:
                entry["name"] = f"{name}[{seen[name]}]"
                seen[name] += 1
        self.link_lights(entries)
        return entries

    def camera_entries(self) -> list[Json]:
        entries = []
        for camera, states in self.cameras.items():
            if not all(same_form(fixed_part(state), fixed_part(states.first)) for state in states.changes.values()):
                self.job.losses.add(camera.name, "a camera keeps its first focal length or scale")
            entries.append({"name": camera.name, **with_keyframes(states.over(len(self.job.frames)), self.job)})
        return entries

    def write_glb(self, path: Path) -> None:
        shapes = dict.fromkeys(placement.shape for placement in self.placements.values())
        finishes = dict.fromkeys(shape.finishes[slot] for shape in shapes for slot in np.unique(shape.slots))
        glb, materials = export_materials(list(finishes), self.job)
        w, x, y, z = math.sqrt(0.5), -math.sqrt(0.5), 0, 0
        root = {"name": "Blender's axes", "rotation": [x, y, z, w], "scale": [self.job.metres] * 3}
        glb.document.update(scene=0, scenes=[{"nodes": [0]}], nodes=[root])
        meshes = {shape: shape.write(glb, materials) for shape in shapes}
        for placement in self.placements.values():
            placement.write(glb, meshes[placement.shape])
        glb.write(path)


def gather_level(job: Job) -> Level:
    """Only a render engine is given the level as it is rendered, with its render visibility and modifier levels."""
    level, scene = Level(job), job.scene
    outcome: list[BaseException | None] = []

    class Gatherer(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname, bl_label = "LIGHTPROOF_GATHERER", "Lightproof"

        def render(self, depsgraph: Any) -> None:
            # Blender would print an exception and carry on.
            try:
                for index, frame in enumerate(job.frames):
                    self.frame_set(frame, 0)
                    level.gather(index, depsgraph)
                outcome.append(None)
            except BaseException as error:
                outcome.append(error)

    with contextlib.ExitStack() as undo:
        bpy.utils.register_class(Gatherer)
        undo.callback(bpy.utils.unregister_class, Gatherer)
        # Blender will not render without a camera.
        mark = undo.enter_context(temporary())
        stand_in = mark(bpy.data.objects.new("Lightproof", mark(bpy.data.cameras.new("Lightproof"))))
        # A camera that is hidden from renders is not evaluated, unless something that is rendered depends on it.
        scene.collection.objects.link(stand_in)
        for camera in level.cameras:
            stand_in.constraints.new("COPY_LOCATION").target = camera
        if not (scene.camera and scene.camera.type == "CAMERA" and scene.camera.name in scene.objects):
            undo.enter_context(overriding(scene, camera=stand_in))
        switches = dict.fromkeys(["use_compositing", "use_sequencer", "use_multiview", "use_freestyle"], False)
        undo.enter_context(overriding(scene.render, engine=Gatherer.bl_idname, use_persistent_data=False, **switches))
        undo.enter_context(overriding(bpy.context.view_layer, use=True))
        bpy.ops.render.render(scene=scene.name, layer=bpy.context.view_layer.name)
    if not outcome:
        raise ExportError("Blender did not evaluate the level. Is another render running?")
    if outcome[0]:
        raise outcome[0]
    return level


def note_scene_losses(job: Job) -> None:
    scene, losses = job.scene, job.losses
    if scene.render.pixel_aspect_x != scene.render.pixel_aspect_y:
        losses.add(scene.name, "pixels are square, so the image's width is changed to keep its shape")
    if len({marker.camera for marker in scene.timeline_markers if marker.camera}) > 1:
        losses.add(scene.name, "markers do not cut between cameras, so pick one with --camera")
    space = getattr(getattr(bpy.data, "colorspace", None), "working_space", "Linear Rec.709")
    if space != "Linear Rec.709":
        losses.add(space, "colours are taken as linear Rec. 709, and are not converted from the working space")
    if bpy.app.autoexec_fail:
        losses.add(scene.name, "Python drivers do not run, because Blender does not trust this file's scripts")
    for library in bpy.data.libraries:
        if library.is_missing:
            losses.add(library.filepath, "a linked library is missing, so its contents are left out")


def describe(job: Job) -> Json:
    """Writes the GLB and any images, and returns the scene file's contents."""
    scene, render = job.scene, job.scene.render
    note_scene_losses(job)
    sky = read_world(job)
    level = gather_level(job)
    scene.frame_set(job.frames[0])
    lights = level.light_entries()
    level.write_glb(job.beside(".glb"))

    width, height = (side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y))
    film_exposure = scene.cycles.film_exposure if render.engine == "CYCLES" else 1
    rules = {placement.name: placement.rule for placement in level.placements.values() if placement.rule}
    description = {
        "version": 1,
        "editor": "blender",
        "description": f"Exported from {Path(bpy.data.filepath).name or 'an unsaved file'}, frame {job.frames[0]} on",
        "size": [max(round(width * render.pixel_aspect_x / render.pixel_aspect_y), 1), max(height, 1)],
        "ev100": round(math.log2(LUMENS_PER_WATT / max(film_exposure, 1e-6)) - scene.view_settings.exposure, 6),
        "cameras": level.camera_entries(),
        "sky": sky,
        "objects": [{"file": job.beside(".glb").name, **({"nodes": rules} if rules else {})}],
        "lights": lights,
    }
    return {key: value for key, value in description.items() if value not in (None, [])}


def scene_text(description: Json) -> str:
    """Gives each light and camera a line of its own, so that a change to one is a small diff."""

    def text(value: Any) -> str:
        if isinstance(value, list) and isinstance(value[0], dict):
            return "[\n    " + ",\n    ".join(map(text, value)) + "\n  ]"
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    return "{\n" + ",\n".join(f'  "{key}": {text(value)}' for key, value in description.items()) + "\n}\n"


def check_output(output: Path) -> None:
    if bpy.app.version < (4, 2, 0):
        raise ExportError(f"this needs Blender 4.2 or later, and is running in {bpy.app.version_string}")
    if output.suffix.lower() != ".json":
        raise ExportError(f"{output}: the scene file's name must end in .json")
    if not output.parent.is_dir():
        raise ExportError(f"{output.parent}: there is no such folder")
    if output.is_dir():
        raise ExportError(f"{output}: this is a folder")
    if output.exists() and Path(bpy.data.filepath).is_file() and output.samefile(bpy.data.filepath):
        raise ExportError(f"{output}: this is the level itself")
    model = output.with_suffix(".glb")
    if model.exists():
        with model.open("rb") as file:
            if GENERATOR.encode() not in file.read(200):
                raise ExportError(f"{model} is in the way, and this exporter did not write it. Choose another name")


def export(output: str | Path, frames: range | None = None) -> list[str]:
    """Exports the current scene and view layer. Returns a warning for each kind of thing that was not carried over."""
    output, scene = Path(output).absolute(), bpy.context.scene
    frame, subframe, camera = scene.frame_current, scene.frame_subframe, scene.camera
    try:
        check_output(output)
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        with tempfile.TemporaryDirectory(prefix=".lightproof-", dir=output.parent) as staging:
            job = Job(scene, output, Path(staging), frames or range(scene.frame_start, scene.frame_end + 1))
            scene.frame_set(job.frames[0])
            (job.staging / output.name).write_text(scene_text(describe(job)), encoding="utf-8")
            # The scene file goes last, so that it never names a file that is not there.
            for path in sorted(job.staging.iterdir(), key=lambda path: path.name == output.name):
                os.replace(path, output.parent / path.name)
    except OSError as error:
        raise ExportError(f"cannot write {output}: {error}") from error
    finally:
        scene.frame_set(frame, subframe=subframe)
        scene.camera = camera
    return job.losses.lines()


# The add-on


class ExportLightproof(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Export the level as a Lightproof scene file, with a GLB beside it"""

    bl_idname, bl_label = "export_scene.lightproof", "Export Lightproof Scene"
    filename_ext = ".json"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})  # type: ignore[valid-type]
    animation: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Animation", description="Export the scene's frame range, and not just the current frame", default=True
    )

    def execute(self, context: Any) -> set[str]:
        now = context.scene.frame_current
        try:
            warnings = export(bpy.path.abspath(self.filepath), None if self.animation else range(now, now + 1))
        except ExportError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for warning in warnings:
            self.report({"WARNING"}, warning)
        if len(warnings) > 1:
            self.report({"WARNING"}, f"Exported with {len(warnings)} warnings, which the Info editor lists")
        return {"FINISHED"}


def draw_menu_entry(menu: Any, _context: Any) -> None:
    menu.layout.operator(ExportLightproof.bl_idname, text="Lightproof Scene (.json)")


def register() -> None:
    bpy.utils.register_class(ExportLightproof)
    bpy.types.TOPBAR_MT_file_export.append(draw_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(draw_menu_entry)
    bpy.utils.unregister_class(ExportLightproof)


# The script


def frame_range(text: str) -> range:
    match = re.fullmatch(r"(-?\d+)(?::(-?\d+))?", text)
    frames = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not frames:
        raise argparse.ArgumentTypeError("give one frame, or the first and the last, as in 1:48")
    return frames


def open_level(options: argparse.Namespace) -> None:
    if options.level:
        if not options.level.is_file():
            raise ExportError(f"{options.level}: there is no such file")
        try:
            bpy.ops.wm.open_mainfile(filepath=str(options.level.absolute()), use_scripts=options.trust_scripts)
        except RuntimeError as error:
            raise ExportError(f"{options.level}: Blender cannot open this file. {str(error).strip()}") from error
    elif not bpy.data.filepath:
        raise ExportError("name the .blend file to export")
    if options.scene:
        if options.scene not in bpy.data.scenes:
            names = ", ".join(f'"{scene.name}"' for scene in bpy.data.scenes)
            raise ExportError(f'the file has no scene "{options.scene}". It has {names}')
        bpy.context.window.scene = bpy.data.scenes[options.scene]


def main() -> int:
    parser = argparse.ArgumentParser("lightproof_blender.py", description="Export a Blender level for Lightproof.")
    parser.add_argument("level", nargs="?", type=Path, help="a .blend file; by default, the one that Blender has open")
    parser.add_argument("-o", "--output", required=True, help="the scene file to write; its GLB goes beside it")
    parser.add_argument("--scene", help="which of the file's scenes; by default, the active one")
    parser.add_argument("--frames", type=frame_range, metavar="FIRST[:LAST]", help="by default, the scene's range")
    parser.add_argument("--trust-scripts", action="store_true", help="run the file's scripts and Python drivers")
    # Blender keeps the arguments before "--" for itself.
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:])
    try:
        open_level(options)
        warnings = export(options.output, options.frames)
    except ExportError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(f"Wrote {options.output}")
    return 0


def run_script() -> None:
    try:
        status = main()
    except SystemExit as stop:
        status = int(stop.code or 0)
    except Exception:
        # Blender would exit with 0 after an exception in a script.
        traceback.print_exc()
        status = 3
    if bpy.app.binary_path:
        sys.exit(status)
    # The bpy package can crash or hang as Python shuts down, which would lose the exit status.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    if bpy.app.background:
        run_script()
    else:
        register()

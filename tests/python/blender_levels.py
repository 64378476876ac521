"""Builds Blender levels, and renders their direct light in Cycles."""

import math
import random

import bpy
import numpy as np
from conftest import read_channels, rgb_of
from mathutils import Vector


def assign(owner, **values):
    for key, value in values.items():
        setattr(owner, key, value)
    return owner


def new_level(size=(96, 54), frames=(1, 1)):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = assign(bpy.context.scene, frame_start=frames[0], frame_end=frames[1], frame_current=frames[0])
    assign(scene.render, engine="CYCLES", resolution_x=size[0], resolution_y=size[1])
    return scene


def place(name, data, location=(0, 0, 0), target=None, into=None, **values):
    made = assign(bpy.data.objects.new(name, data), location=location, **values)
    if target is not None:
        made.rotation_euler = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    (into or bpy.context.scene.collection).objects.link(made)
    return made


def light(kind, location=(0, 0, 3), target=None, name=None, into=None, **values):
    data = bpy.data.lights.new(name or kind, kind)
    if kind in ("POINT", "SPOT"):
        data.use_soft_falloff = False
    return place(data.name, assign(data, **values), location, target, into)


def camera(name="camera", location=(1, -6, 5), target=(0, 0, 0), **values):
    made = place(name, assign(bpy.data.cameras.new(name), **values), location, target)
    bpy.context.scene.camera = bpy.context.scene.camera or made
    return made


def node(tree, kind, inputs=None, **values):
    made = assign(tree.nodes.new(kind), **values)
    for key, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[key])
        else:
            made.inputs[key].default_value = value
    return made


def tree_of(owner):
    if bpy.app.version < (5, 0, 0) or not owner.node_tree:
        owner.use_nodes = True
    return owner.node_tree


def shade(owner, kind, inputs):
    """Gives a material, light or world one shader."""
    tree = tree_of(owner)
    tree.links.new(node(tree, kind, inputs).outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
    return owner


def matte(*color):
    return shade(bpy.data.materials.new("matte"), "ShaderNodeBsdfDiffuse", {"Color": (*color, 1)})


def mesh(kind, location=(0, 0, 0), scale=(1, 1, 1), material=None, name=None, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    made = assign(bpy.context.object, name=name or kind, scale=scale)
    made.data.materials.append(material or matte(0.6, 0.5, 0.4))
    return made


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def character(location=(0, 0, 0), first=1, last=9):
    """A column on three bones, which walks and bends."""
    rig = place("rig", bpy.data.armatures.new("rig"), location)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bone = None
    for index in range(3):
        ends = {"head": (0, 0, index * 0.7), "tail": (0, 0, index * 0.7 + 0.7)}
        bone = assign(rig.data.edit_bones.new(f"bone {index}"), parent=bone, **ends)
    bpy.ops.object.mode_set(mode="OBJECT")

    def vertex(ring, side):
        radius = 0.3 * math.sin(math.pi * (ring + 0.05) / 14.1) ** 0.3
        return radius * math.cos(side * math.pi / 6), radius * math.sin(side * math.pi / 6), ring * 0.15

    data = bpy.data.meshes.new("body")
    faces = [
        [r * 12 + s, r * 12 + (s + 1) % 12, r * 12 + 12 + (s + 1) % 12, r * 12 + 12 + s]
        for r in range(14)
        for s in range(12)
    ]
    data.from_pydata([vertex(ring, side) for ring in range(15) for side in range(12)], [], faces)
    data.materials.append(matte(0.7, 0.3, 0.2))
    body = place("body", data, parent=rig)
    for index in range(3):
        group = body.vertex_groups.new(name=f"bone {index}")
        for each in data.vertices:
            if (weight := 1 - abs(each.co.z / 0.7 - 0.5 - index)) > 0:
                group.add([each.index], weight, "REPLACE")
        pose = assign(rig.pose.bones[index], rotation_mode="XYZ")
        key(pose, "rotation_euler", {first: (0.1, 0, -0.2 * index), last: (-0.2 * index, 0.6, 0.35 * index)})
    body.modifiers.new("skin", "ARMATURE").object = rig
    key(rig, "location", {first: location, last: Vector(location) + Vector((1.5, 0.5, 0))})
    return body


def hall(seed, size=(160, 90)):
    """A hall with 100 lights of every kind, a character and three cameras, over frames 5 to 17."""
    scene, rng = new_level(size, (5, 17)), random.Random(seed)
    between = rng.uniform
    # At 100 lights, Cycles reaches a given noise sooner without its tree.
    scene.cycles.use_light_tree = False

    def color(low):
        return [between(low, 0.9) for _ in range(3)]

    mesh("plane", scale=(9, 9, 1), name="floor", material=matte(*color(0.4)))
    mesh("cube", (0, 8, 2), (9, 0.2, 2.1), matte(*color(0.4)), "north wall")
    mesh("cube", (-8, 0, 2), (0.2, 9, 2.1), matte(*color(0.4)), "west wall")
    mesh("cube", (2.5, 0.5, 1), (1.2, 0.9, 0.05), matte(*color(0.4)), "table")
    for index in range(14):
        angle, distance, height = index * 2.4, between(4, 7), between(0.3, 1.1)
        spot = (distance * math.cos(angle), distance * math.sin(angle), height - 0.01)
        prop = mesh(["cube", "cylinder", "cone"][index % 3], spot, (0.4, 0.5, height), matte(*color(0.2)))
        prop.rotation_euler.z, prop.visible_shadow = between(0, 3), index != 4
    character((-1.5, 0, 0), 5, 17)

    light("SUN", (3, -4, 6), (0, 0, 0), energy=0.5, angle=0.05, color=(1, 0.9, 0.8))
    for index in range(99):
        spot = Vector((between(-7, 7), between(-7, 7), between(2.4, 3.8)))
        target = (spot.x + between(-2, 2), spot.y + between(-2, 2), 0)
        common = {"name": f"lamp {index}", "color": color(0.3), "use_shadow": index % 20 != 7}
        radius = rng.choice([0, between(0.02, 0.15)])
        if index % 4 == 0:
            made = light("POINT", spot, energy=between(10, 60), shadow_soft_size=radius, **common)
        elif index % 2 == 1:
            cone = {"spot_size": between(0.5, 2), "spot_blend": between(0.1, 1), "shadow_soft_size": radius}
            made = light("SPOT", spot, target, energy=between(30, 200), **cone, **common)
        else:
            shape = {"size": between(0.2, 1), "size_y": between(0.2, 1), "spread": rng.choice([math.pi, between(1, 3)])}
            kind = ["SQUARE", "RECTANGLE", "DISK", "ELLIPSE"][index // 4 % 4]
            made = light("AREA", spot, target, energy=between(5, 25), shape=kind, **shape, **common)
            made.scale = (between(0.6, 1.4), between(0.6, 1.4), 1)
        if index % 9 == 0:
            key(made, "location", {5: spot, 17: spot + Vector((between(-1, 1), between(-1, 1), 0))})
            key(made.data, "energy", {5: made.data.energy, 17: made.data.energy * between(0, 3)})

    camera("wide", (8, -9, 6), lens=28)
    dolly = camera("dolly", (1, -5, 1.8), (0, 0, 0.6), lens=24, sensor_fit="VERTICAL")
    key(dolly, "location", {5: (1, -5, 1.8), 17: (2, -4.5, 2)})
    camera("plan", (3, -4, 14), type="ORTHO", ortho_scale=16)
    return scene


def render_cycles(path, samples=64, frame=None, seed=0):
    """Renders what `render --direct` does: the lights' direct light and emission, at the centres of pixels."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_start if frame is None else frame)
    assign(scene.cycles, samples=samples, seed=seed, use_denoising=False, use_adaptive_sampling=False)
    assign(scene.cycles, max_bounces=0, sample_clamp_direct=0, light_sampling_threshold=0)
    assign(scene.cycles, pixel_filter_type="GAUSSIAN", filter_width=0.01)
    assign(scene.render.image_settings, file_format="OPEN_EXR", color_depth="32", color_mode="RGB")
    scene.render.filepath = str(path.absolute())
    bpy.ops.render.render(write_still=True)
    return rgb_of(read_channels(path)).astype(float)


def disagreement(ours, cycles):
    """Returns the relative difference of the totals, and the 95th percentile of the lit pixels' differences."""
    ours, cycles = (image @ [0.2126, 0.7152, 0.0722] for image in (ours, cycles * 683))
    brighter = np.maximum(ours, cycles)
    lit = brighter > 0.01 * cycles.mean()
    assert lit.mean() > 0.02
    return ours.sum() / cycles.sum() - 1, np.percentile(np.abs(ours - cycles)[lit] / np.maximum(cycles[lit], 1e-9), 95)

"""Holds the exporter for Blender to what Cycles renders from the same level."""

import json
import math
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, lightproof, read_channels, rgb_of, write_rgb

bpy = pytest.importorskip("bpy", reason="Blender's bpy package is not installed, or cannot load", exc_type=ImportError)
SCRIPT = ROOT / "python/lightproof_blender.py"
sys.path.insert(0, str(SCRIPT.parent))

import lightproof_blender  # noqa: E402
from blender_levels import (  # noqa: E402
    assign,
    camera,
    character,
    disagreement,
    hall,
    key,
    light,
    matte,
    mesh,
    new_level,
    node,
    place,
    render_cycles,
    shade,
    tree_of,
)

pytestmark = pytest.mark.usefixtures("here")


def export():
    return lightproof_blender.export("scene.json")


def exported():
    return json.loads(Path("scene.json").read_text())


def exported_gltf():
    data = Path("scene.glb").read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def render_ours(*options, frame=None, mode=("--direct", "--target-error", 0.002)):
    scene = bpy.context.scene
    seconds = 0 if frame is None else (frame - scene.frame_start) * scene.render.fps_base / scene.render.fps
    lightproof("render", "scene.json", "-o", "ours.exr", "--device", "cpu", "--at", seconds, *mode, *options)
    return rgb_of(read_channels("ours.exr")).astype(float)


def assert_agrees(*options, frame=None, samples=64, **mode):
    ours, cycles = render_ours(*options, frame=frame, **mode), render_cycles(Path("cycles.exr"), samples, frame)
    total, worst_twentieth = disagreement(ours, cycles)
    print(f"total {total:+.4%}, 95th percentile {worst_twentieth:.3%}")
    assert abs(total) < 0.01 and worst_twentieth < 0.03
    assert ours.sum((0, 1)) == pytest.approx(683 * cycles.sum((0, 1)), rel=0.01)


def stage(**options):
    """A floor and a box, under a camera."""
    scene = new_level(**options)
    mesh("plane", scale=(8, 8, 1), name="floor")
    mesh("cube", (0.8, 0.4, 0.29), (0.3, 0.3, 0.3), name="box")
    camera(lens=35)
    return scene


def lit_stage(**options):
    scene = stage(**options)
    light("POINT", (-2, -3, 4), energy=300)
    return scene


def assert_same_surfaces(frames):
    """Counts the pixels that differ, because a misplaced object may cover under a twentieth of the image."""
    for frame in frames:
        ours, cycles = render_ours(frame=frame)[..., 1], 683 * render_cycles(Path("cycles.exr"), 1, frame)[..., 1]
        differing = np.abs(ours - cycles) > 0.03 * cycles.mean()
        print(f"frame {frame}: {differing.sum()} pixels differ")
        assert differing.mean() < 0.002, frame


LIGHTS = {
    "point": ("POINT", (1, 1, 1), {"color": (1, 0.5, 0.2)}),
    "scaled sphere": ("POINT", (3, 2, 1), {"shadow_soft_size": 0.3}),
    "no shadow": ("POINT", (1, 1, 1), {"use_shadow": False}),
    "sun": ("SUN", (2, 2, 2), {"angle": 0.6}),
    "hard spot": ("SPOT", (1, 1, 1), {"spot_size": 1.2, "spot_blend": 0}),
    "soft spot": ("SPOT", (2, 2, 2), {"spot_size": 1.6, "spot_blend": 0.7}),
    "stretched spot": ("SPOT", (1.5, 0.7, 1.2), {"spot_size": 1.4, "spot_blend": 0.4}),
    "square": ("AREA", (2, 0.5, 3), {"size": 0.8}),
    "mirrored rectangle": ("AREA", (-1, 1, 1), {"shape": "RECTANGLE", "size": 2, "size_y": 0.2}),
    "disc": ("AREA", (1, 1, 1), {"shape": "DISK", "size": 1.5}),
    "narrow rectangle": ("AREA", (1, 1, 1), {"shape": "RECTANGLE", "size": 1, "size_y": 0.3, "spread": 1.2}),
    "narrow ellipse": ("AREA", (1, 2, 1), {"shape": "ELLIPSE", "size": 1, "size_y": 0.2, "spread": 2}),
    "warm and exposed": ("POINT", (1, 1, 1), {"use_temperature": True, "temperature": 2700, "exposure": 1.5}),
    "raw point": ("POINT", (1, 1, 1), {"normalize": False}),
    "raw sphere": ("POINT", (1, 1, 1), {"normalize": False, "shadow_soft_size": 0.2}),
    "raw spot": ("SPOT", (1, 1, 1), {"normalize": False, "spot_size": 2}),
    "raw sun": ("SUN", (1, 1, 1), {"normalize": False, "angle": 0.6}),
    "raw ellipse": ("AREA", (2, 1, 1), {"normalize": False, "shape": "ELLIPSE", "size": 0.7, "size_y": 0.4}),
}


@pytest.mark.parametrize("name", LIGHTS)
def test_each_kind_of_light_matches_cycles(name):
    kind, scale, values = LIGHTS[name]
    if bpy.app.version < (4, 5, 0) and {"normalize", "exposure"} & values.keys():
        pytest.skip("this Blender's lights lack the setting")
    stage(size=(64, 36))
    light(kind, (-1.5, -0.5, 2.5), (0.3, 0, 0), energy=40, **values).scale = scale
    assert export() == []
    assert_agrees(samples=256 if kind == "AREA" else 64)


def test_a_lights_nodes_give_it_a_colour_a_strength_and_a_profile():
    stage()
    down, around = np.arange(0, 91, 5), np.arange(0, 361, 10)
    turn, tilt = np.radians(around)[:, None], np.radians(down)
    candela = 900 * np.cos(tilt) ** 2 * (1 + np.sin(tilt) * (0.6 * np.sin(turn) + 0.3 * np.cos(turn)))
    numbers = [1, -1, 2, len(down), len(around), 1, 2, 0, 0, 0, 1, 1, 10, *down, *around, *candela.round(3).ravel()]
    Path("lamp.ies").write_text("IESNA:LM-63-2002\nTILT=NONE\n" + "\n".join(map(str, numbers)))
    lamp = light("POINT", (0, 0, 3), (0.5, 0.3, 0), energy=3).data
    tree = tree_of(lamp)
    profile = node(
        tree, "ShaderNodeTexIES", {"Strength": 0.5}, mode="EXTERNAL", filepath=str(Path("lamp.ies").resolve())
    )
    warm = node(tree, "ShaderNodeBlackbody", {"Temperature": 4000})
    shade(lamp, "ShaderNodeEmission", {"Color": warm.outputs[0], "Strength": profile.outputs[0]})
    assert export() == []
    assert_agrees()


@pytest.mark.parametrize("size", [(64, 36), (36, 64)])
def test_every_camera_frames_what_blenders_does(size):
    scene = lit_stage(size=(size[0] * 2, size[1] * 2))
    scene.render.resolution_percentage = 50
    camera("tall", sensor_fit="VERTICAL", sensor_height=30).rotation_euler.y = 0.3
    camera("broad", sensor_fit="HORIZONTAL", sensor_width=50).scale = (2, 2, 2)
    scene.camera = camera("plan", type="ORTHO", ortho_scale=5, shift_x=0.2, shift_y=-0.1)
    assert export() == []
    assert [each["name"] for each in exported()["cameras"]] == ["plan", "broad", "camera", "tall"]
    for name in ["plan", "broad", "camera", "tall"]:
        scene.camera = scene.objects[name]
        assert_agrees("--camera", name, samples=4)


def test_a_hidden_camera_still_moves():
    lit_stage(frames=(1, 3))
    spare = camera("spare")
    key(spare, "location", {1: (1, -6, 5), 3: (3, -6, 4)})
    spare.hide_render = True
    export()
    assert exported()["cameras"][1]["keyframes"][-1]["position"] == [3, 4, 6]


def test_unit_scale_and_exposure_keep_the_picture():
    scene = lit_stage(size=(48, 27))
    light("AREA", (1, 0, 2), energy=30, size=1)
    light("SUN", energy=1)
    scene.unit_settings.scale_length, scene.view_settings.exposure = 0.25, 2
    export()
    assert exported()["cameras"][0]["position"] == [0.25, 1.25, 1.5]
    assert 683 * 2 ** -exported()["ev100"] == pytest.approx(4)
    assert_agrees(samples=256)


def test_the_level_is_exported_as_it_is_rendered_and_not_as_it_is_shown():
    scene = lit_stage()
    mesh("cube", (-2, 0, 0.5), (0.5, 0.5, 0.5), name="not rendered").hide_render = True
    mesh("cube", (2, -1, 0.5), (0.4, 0.4, 0.4), name="not shown").hide_viewport = True
    mesh("cube", (0, -2, 1), (0.4, 0.4, 0.4), name="no shadow*").visible_shadow = False
    ball = mesh("cube", (-1, 1.5, 1), name="no shadow but mine")
    assign(ball.modifiers.new("round", "SUBSURF"), levels=0, render_levels=2)
    light("POINT", energy=500).hide_render = True
    off = assign(bpy.data.collections.new("off"), hide_render=True)
    scene.collection.children.link(off)
    light("SUN", energy=5, into=off)
    place(
        "text", assign(bpy.data.curves.new("text", "FONT"), body="Lit", extrude=0.1), (1.5, 1.5, 0.3)
    ).data.materials.append(matte(0.2, 0.9, 0.2))
    stretcher = place("stretcher", None, (-2, -1.5, 0.6), scale=(-2, 1, 0.7))
    assign(mesh("cube", scale=(0.3, 0.3, 0.3)), parent=stretcher, rotation_euler=(0.5, 0.6, 0.7))
    assert export() == []
    assert len(exported()["lights"]) == 1
    assert_same_surfaces([1])


def test_lights_and_meshes_arrive_from_instances():
    stage(size=(48, 27))
    fixture = bpy.data.collections.new("fixture")
    light("POINT", (0, 0, 1.5), name="bulb", energy=20, into=fixture)
    place("post", bpy.data.objects["box"].data, (0.5, 0, 0.5), into=fixture, scale=(0.15, 0.15, 0.5))
    for index, x in enumerate([-2, 2]):
        place(f"lamp {index}", None, (x, -1, 0), instance_type="COLLECTION", instance_collection=fixture)
    bpy.data.objects["lamp 1"].visible_shadow = False
    tree = bpy.data.node_groups.new("row", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    line = node(tree, "GeometryNodeMeshLine", {"Count": 3, "Offset": (2, 0, 0)})
    source = node(tree, "GeometryNodeCollectionInfo", {"Collection": fixture})
    row = node(tree, "GeometryNodeInstanceOnPoints", {"Points": line.outputs[0], "Instance": source.outputs[0]})
    node(tree, "NodeGroupOutput", {0: row.outputs[0]})
    place("row", bpy.data.meshes.new("row"), (-2, 2, 0)).modifiers.new("row", "NODES").node_group = tree
    assert export() == []
    names = ["lamp 0/bulb", "lamp 1/bulb", "row/bulb[0]", "row/bulb[1]", "row/bulb[2]"]
    assert sorted(each["name"] for each in exported()["lights"]) == names
    assert len(exported_gltf()["meshes"]) == 2
    assert_agrees(samples=512)


@pytest.mark.parametrize("state", ["INCLUDE", "EXCLUDE"])
def test_light_linking_becomes_channels(state):
    lit_stage(size=(48, 27))
    bpy.data.objects["box"].scale = (1, 1, 1)
    receivers = bpy.data.collections.new("receivers")
    receivers.objects.link(bpy.data.objects["box"])
    receivers.collection_objects[0].light_linking.link_state = state
    light("POINT", (2, -3, 4), energy=600).light_linking.receiver_collection = receivers
    assert export() == []
    assert_agrees(samples=256)


def test_animation_follows_the_scenes_rate_and_start():
    scene = lit_stage(frames=(10, 16))
    scene.render.fps, scene.render.fps_base = 30, 1.001
    box, lamp = scene.objects["box"], scene.objects["POINT"]
    key(box, "location", {8: (-2, 0, 0.5), 16: (2, 0, 1)})
    key(box, "rotation_euler", {10: (0, 0, 0), 16: (1, 2, 7)})
    box.parent = place("stretcher", None, scale=(1, 2.5, 1))
    key(mesh("cone", (-2, -1, 1)), "hide_render", {10: True, 12: False, 15: True})
    assign(mesh("ico_sphere", (2, 2, 1)).modifiers.new("grow", "BUILD"), frame_start=10, frame_duration=6)
    key(lamp, "location", {10: (-2, -3, 4), 16: (2, -3, 3)})
    key(lamp.data, "energy", {10: 300, 13: 100, 16: 500})
    key(lamp, "hide_render", {10: False, 13: True, 14: False})
    key(scene.camera, "rotation_euler", {10: scene.camera.rotation_euler.copy(), 16: (0.9, 0.1, 0.3)})
    assert export() == []
    assert_same_surfaces([10, 11, 12, 14, 15, 16])
    assert render_ours(frame=13).max() == 0


@pytest.mark.parametrize("extra", ["nothing", "shape key", "volume and subdivision", "instance"])
def test_a_character_takes_blenders_poses(extra):
    scene = lit_stage(frames=(1, 9), size=(160, 90))
    assign(scene.camera.data, lens=55, sensor_width=36)
    body = character((-1, -1, 0))
    if extra == "shape key":
        body.shape_key_add()
        swell = body.shape_key_add()
        for point in swell.data:
            point.co.x *= 1 + point.co.z
        key(swell, "value", {1: 0, 9: 1})
    elif extra == "volume and subdivision":
        body.modifiers["skin"].use_deform_preserve_volume = True
        body.modifiers.new("round", "SUBSURF").render_levels = 1
    elif extra == "instance":
        cast = bpy.data.collections.new("cast")
        for each in (body, body.parent):
            cast.objects.link(each)
        twin = place("twin", None, (-1, 1, 0), instance_type="COLLECTION", instance_collection=cast)
        key(twin, "hide_render", {1: False, 9: True})
    assert export() == []
    gltf = exported_gltf()
    (skinned,) = [each["primitives"][0] for each in gltf["meshes"] if each["name"] == "body"]
    assert "JOINTS_0" in skinned["attributes"]
    if extra != "volume and subdivision":
        assert len(skinned.get("targets", [])) == (extra == "shape key")
    assert_same_surfaces([1, 4, 9])


def test_a_rippling_smooth_mesh_keeps_its_shading():
    lit_stage(frames=(1, 12))
    sheet = mesh("grid", (0, 0, 1), (2, 2, 1), x_subdivisions=40, y_subdivisions=40)
    sheet.data.shade_smooth()
    assign(sheet.modifiers.new("ripple", "WAVE"), height=0.1, width=0.6, narrowness=3, speed=0.05)
    assert export() == []
    assert_agrees(frame=9, samples=4)


def test_textures_vertex_colours_and_emission_match():
    scene = lit_stage()
    rows, columns = np.mgrid[0:32, 0:32] / 32
    image = bpy.data.images.new("ramp", 32, 32)
    image.pixels = np.dstack([0.3 + 0.6 * rows, 0.9 - 0.6 * columns, 0.5 + 0 * rows, 1 + 0 * rows]).ravel()
    image.pack()
    floor = scene.objects["floor"].data
    second = floor.uv_layers.new(name="second")
    for corner in second.uv:
        corner.vector = (corner.vector.y, corner.vector.x * 0.8)
    tree = tree_of(floor.materials[0])
    texture = node(tree, "ShaderNodeTexImage", {"Vector": node(tree, "ShaderNodeUVMap", uv_map="second").outputs[0]})
    texture.image = image
    shade(floor.materials[0], "ShaderNodeBsdfPrincipled", {"Base Color": texture.outputs[0], "Specular IOR Level": 0})
    painted = mesh("plane", (-2, 0, 0.5)).data
    for index, each in enumerate(painted.color_attributes.new("paint", "FLOAT_COLOR", "CORNER").data):
        each.color = (0.2 + index / 5, 0.9 - index / 5, 0.3, 1)
    paint = node(tree_of(painted.materials[0]), "ShaderNodeVertexColor", layer_name="paint")
    shade(painted.materials[0], "ShaderNodeBsdfDiffuse", {"Color": paint.outputs[0]})
    glow = shade(bpy.data.materials.new("glow"), "ShaderNodeEmission", {"Color": (1, 0.5, 0.2, 1), "Strength": 3})
    # Emissive meshes light nothing in a direct reference, so Cycles is told the same.
    glow.cycles.emission_sampling = "NONE"
    panel = mesh("plane", (0, 2, 1.5), material=glow)
    panel.rotation_euler.x, panel.visible_diffuse, panel.visible_glossy = math.pi, False, False
    assert export() == ['an object cannot be hidden from bounced rays alone: "plane.001"']
    assert_same_surfaces([1])


def test_a_shader_that_gltf_lacks_does_not_become_a_white_metal():
    scene = lit_stage()
    toon = assign(scene.objects["floor"].data.materials[0], name="toon", diffuse_color=(0.25, 0.5, 0.75, 1))
    shade(toon, "ShaderNodeBsdfToon", {})
    assign(scene.objects["box"].data.materials[0], name="blank").node_tree.nodes.clear()
    assert export() == ['a material\'s Toon BSDF node is left out: "toon"']
    found = {each["name"]: each["pbrMetallicRoughness"] for each in exported_gltf()["materials"]}
    assert found["toon"]["baseColorFactor"] == [0.25, 0.5, 0.75, 1] and found["toon"]["metallicFactor"] == 0
    assert found["blank"]["baseColorFactor"] == [0, 0, 0, 1]


def test_a_mesh_with_no_material_gets_blenders_default():
    scene = lit_stage()
    floor = scene.objects["floor"].data
    shade(floor.materials[0], "ShaderNodeBsdf" + ("Diffuse" if bpy.app.version < (5, 0, 0) else "Principled"), {})
    export()
    with_default = render_ours(), render_cycles(Path("cycles.exr"), 1)
    floor.materials.clear()
    export()
    assert render_ours() == pytest.approx(with_default[0], rel=1e-3)
    assert render_cycles(Path("cycles.exr"), 1) == pytest.approx(with_default[1], rel=1e-3)


@pytest.mark.parametrize("kind", ["colour", "image", "tilted gradient"])
def test_the_world_matches(kind):
    scene = new_level(size=(48, 27))
    camera(location=(0, 0, 0), target=(1, 2, 0.3), lens=12)
    scene.world = bpy.data.worlds.new("world")
    tree = tree_of(scene.world)
    direction = node(tree, "ShaderNodeTexCoord").outputs["Generated"]
    color = (0.2, 0.4, 0.9, 1)
    if kind == "image":
        v, u = np.mgrid[0:64, 0:128] * math.pi / 64
        write_rgb("sky.exr", np.dstack([2 + np.sin(u), 3 + np.cos(u) + np.sin(2 * u) + np.cos(v), 1 + v]))
        turned = node(tree, "ShaderNodeMapping", {"Vector": direction, "Rotation": (0, 0, 0.7)}).outputs[0]
        image = bpy.data.images.load(str(Path("sky.exr").resolve()))
        color = node(tree, "ShaderNodeTexEnvironment", {"Vector": turned}, image=image).outputs[0]
    elif kind == "tilted gradient":
        inputs = {"Vector": direction, "Rotation": (0.3, 0.5, 0.7), "Location": (0.5, 0, 0), "Scale": (0.4,) * 3}
        color = node(tree, "ShaderNodeTexGradient", {0: node(tree, "ShaderNodeMapping", inputs).outputs[0]}).outputs[0]
    shade(scene.world, "ShaderNodeBackground", {"Color": color, "Strength": 2})
    assert export() == []
    if kind == "image":
        assert read_channels("scene.sky.exr")["R"].shape == (64, 128)
    assert_agrees(samples=1, mode=("--spp", 1, "--filter", "center"))


def test_a_level_of_100_lights_agrees_with_cycles():
    scene = hall(seed=2, size=(32, 18))
    (warning,) = export()
    assert warning.startswith("a spot's radius")
    assert len(exported()["lights"]) == 100
    for name, frame in [("wide", 5), ("dolly", 12), ("plan", 17)]:
        scene.camera = scene.objects[name]
        # With fewer samples, Cycles' own noise is over the limit.
        assert_agrees("--camera", name, frame=frame, samples=4096)


def test_the_manuals_gates_pass_cycles_and_fail_a_missing_light_or_shadow():
    recipe = (ROOT / "docs/blender.md").read_text().split("## Gating a CI job")[1]
    Path("direct.py").write_text(re.search(r"```python\n(.*?)```", recipe, re.S)[1])
    commands = re.search(r"```sh\n(.*?)```", recipe, re.S)[1].replace("\\\n", "").splitlines()
    Path("python").symlink_to(SCRIPT.parent)
    folders = [str(Path(sys.executable).parent), str(PROGRAM.parent), os.environ["PATH"]]

    def run(lines):
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").absolute()))
        environment = {**os.environ, "PATH": os.pathsep.join(folders)}
        return subprocess.run(["sh", "-ec", "\n".join(lines)], capture_output=True, text=True, env=environment)

    scene = hall(seed=2, size=(32, 18))
    result = run(commands)
    assert result.returncode == 0, result.stdout + result.stderr
    for name, flag, fault in [("lamp 2", "hide_render", True), ("table", "visible_shadow", False)]:
        setattr(scene.objects[name], flag, fault)
        result = run(commands[-2:])
        assert result.returncode == 1 and "visible_share" in result.stdout + result.stderr, name
        setattr(scene.objects[name], flag, not fault)


def test_whatever_is_lost_is_named():
    scene = lit_stage(frames=(1, 2))
    camera("shifted", shift_x=0.1)
    camera("fisheye", type="PANO")
    key(camera("zoom").data, "lens", {1: 20, 2: 50})
    light("POINT", name="dark", energy=-5)
    light("POINT", name="soft", shadow_soft_size=0.5, use_soft_falloff=True)
    key(light("POINT", name="disco").data, "color", {1: (1, 0, 0), 2: (0, 1, 0)})
    key(light("SPOT", name="iris").data, "spot_size", {1: 1, 2: 2})
    scene.objects["box"].visible_camera = False
    marble = assign(scene.objects["floor"].data.materials[0], name="marble")
    shade(marble, "ShaderNodeBsdfDiffuse", {"Color": node(marble.node_tree, "ShaderNodeTexNoise").outputs["Color"]})
    place("smoke", bpy.data.volumes.new("smoke"))
    warnings = {line.rsplit(": ", 1)[1].strip('"'): line for line in export()}
    expected = {"shifted": "shift", "fisheye": "perspective", "zoom": "focal", "dark": "negative", "soft": "Falloff"}
    expected |= {"disco": "hue", "iris": "cone", "box": "camera", "marble": "Noise Texture", "smoke": "volumes"}
    assert warnings.keys() == expected.keys()
    assert all(word in warnings[name] for name, word in expected.items())
    lightproof("info", "scene.json")


def test_the_add_on_exports_and_leaves_the_open_file_as_it_was():
    scene = lit_stage(frames=(1, 5))
    key(scene.objects["POINT"].data, "energy", {1: 1, 3: 2, 5: 7})
    scene.frame_set(3)

    def state():
        kinds = [bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.scenes, bpy.data.cameras]
        return (
            [kind.keys() for kind in kinds],
            scene.frame_current,
            scene.render.engine,
            bpy.context.scene,
            scene.camera,
        )

    before = state()
    lightproof_blender.register()
    try:
        assert bpy.ops.export_scene.lightproof(filepath="scene.json", animation=False) == {"FINISHED"}
        with pytest.raises(RuntimeError, match="no such folder"):
            bpy.ops.export_scene.lightproof(filepath="nowhere/scene.json")
    finally:
        lightproof_blender.unregister()
    assert state() == before
    assert exported()["lights"][0]["intensity"] == 2 * 683
    assert sorted(path.name for path in Path().iterdir()) == ["scene.glb", "scene.json"]


def script(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, timeout=120)


def test_the_script_exports_a_file_and_never_changes_it():
    lit_stage().camera.data.shift_x = 0.1
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").absolute()))
    saved = Path("level.blend").read_bytes()
    # This is the command line that Blender leaves for its scripts.
    result = script("-b", "--python", SCRIPT, "--", "level.blend", "-o", "scene.json")
    assert result.returncode == 0 and 'shift is left out: "camera"' in result.stderr
    assert json.loads(Path("scene.json").read_text())["lights"][0]["name"] == "POINT"
    result = script("level.blend", "-o", "level.blend")
    assert result.returncode == 2 and "must end in .json" in result.stderr
    result = script("scene.json", "-o", "other.json")
    assert result.returncode == 2 and "cannot open" in result.stderr
    assert Path("level.blend").read_bytes() == saved


def test_only_the_exporters_own_glb_is_replaced():
    new_level()
    export()
    export()
    lightproof("info", "scene.json")
    Path("scene.glb").write_bytes(b"an artist's work")
    with pytest.raises(lightproof_blender.ExportError, match="in the way"):
        export()
    assert Path("scene.glb").read_bytes() == b"an artist's work"

"""Has Blender (the `bpy` package) write the FBX files beside this one. Blender's (x, y, z) is our (x, z, -y)."""

import math
from pathlib import Path

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_cube_add(size=2, location=(1, 2, 3))
cube = bpy.context.object
bpy.ops.object.camera_add(location=(1, -8, 3), rotation=(math.pi / 2, 0, 0))
bpy.ops.object.light_add(type="SPOT", location=(0, 0, 6))
bpy.context.object.data.spot_size = math.radians(60)
bpy.context.object.parent = cube

folder = Path(__file__).parent
bpy.ops.export_scene.fbx(filepath=str(folder / "y-up-cm.fbx"), use_metadata=False)
bpy.ops.export_scene.fbx(
    filepath=str(folder / "z-up-m.fbx"),
    axis_up="Z",
    axis_forward="Y",
    apply_scale_options="FBX_SCALE_ALL",
    use_metadata=False,
)

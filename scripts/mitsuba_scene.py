"""Translates a Lightproof scene into Mitsuba 3's terms, where the two define things alike."""

import math
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi

Json = dict[str, Any]


def rgb(values: list[float], scale: float = 1.0) -> Json:
    return {"type": "rgb", "value": [value * scale for value in values]}


def bsdf(material: Json) -> Json:
    """Lambert, and GGX without Schlick's term. Mitsuba's masking is separable, which matters only when rough."""
    ggx = {"distribution": "ggx", "alpha": material.get("roughness", 0.5) ** 2}
    if material.get("transmission") == 1:
        return {"type": "roughdielectric", "int_ior": material["ior"], "ext_ior": 1.0, **ggx}
    if material.get("metallic") == 1 and material["base_color"] == [1, 1, 1]:
        return {"type": "twosided", "bsdf": {"type": "roughconductor", "material": "none", **ggx}}
    if material.get("specular") == 0:
        return {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(material["base_color"])}}
    raise ValueError(f"Mitsuba has no match for {material}")


def shapes(entry: Json, material: Json) -> list[Json]:
    transform = mi.ScalarTransform4f
    rx, ry, rz = entry.get("rotation", [0, 0, 0])
    local = transform().rotate([0, 0, 1], rz).rotate([0, 1, 0], ry).rotate([1, 0, 0], rx).scale(entry.get("scale", 1))
    if "file" in entry:
        shape = {"type": "ply", "filename": entry["file"], "face_normals": True}
    else:
        shape = {"type": {"plane": "rectangle", "box": "cube"}[entry["shape"]]}
        local = local.scale(0.5).rotate([1, 0, 0], -90)
    array = entry.get("array", {"count": 1, "step": [0, 0, 0]})
    copies = []
    for index in range(array["count"]):
        position = [p + index * step for p, step in zip(entry.get("position", [0, 0, 0]), array["step"], strict=True)]
        copies.append({**shape, "bsdf": bsdf(material), "to_world": transform().translate(position) @ local})
        if "emission" in material:
            copies[-1]["emitter"] = {"type": "area", "radiance": rgb(material["emission"])}
    return copies


def light(entry: Json) -> Json:
    """Mitsuba's area lights are seen and cast shadows, so scenes must keep them out of view and apart."""
    color, amount = entry.get("color", [1, 1, 1]), entry["intensity"]
    if entry["type"] == "directional":
        return {"type": "directional", "direction": entry["direction"], "irradiance": rgb(color, amount)}
    if entry["type"] == "point":
        return {"type": "point", "position": entry["position"], "intensity": rgb(color, amount)}
    if entry["type"] == "sphere":
        shape = {"type": "sphere", "center": entry["position"], "radius": entry["radius"]}
        area = math.pi * entry["radius"] ** 2
    else:
        placed = mi.ScalarTransform4f().look_at(entry["position"], entry["look_at"], entry["up"])
        shape = {"type": "rectangle", "to_world": placed.scale([entry["width"] / 2, entry["height"] / 2, 1])}
        area = entry["width"] * entry["height"]
    black = {"type": "diffuse", "reflectance": 0.0}
    return {**shape, "bsdf": black, "emitter": {"type": "area", "radiance": rgb(color, amount / area)}}


def sky(entry: Json) -> Json:
    if "texture" not in entry:
        return {"type": "constant", "radiance": rgb(entry["color"], entry["intensity"])}
    # The middle of the image lies along +z for Mitsuba, and along -z for Lightproof.
    turned = mi.ScalarTransform4f().rotate([0, 1, 0], 180 + entry.get("rotation", 0))
    return {"type": "envmap", "filename": str(Path(entry["texture"])), "to_world": turned}


def sum_every_light(scene: Any, size: tuple[int, int], offset_m: float) -> Any:
    """Each point light's RGB at each pixel's centre, from Mitsuba's camera, emitters, BSDFs and rays.

    Its own ray offset is a third of a millimetre or so, which lets light round thin edges. This takes another.
    """
    count = len(scene.emitters())
    index = dr.arange(mi.UInt32, size[0] * size[1] * count)
    pixel = index // count
    film = mi.Point2f((mi.Float(pixel % size[0]) + 0.5) / size[0], (mi.Float(pixel // size[0]) + 0.5) / size[1])
    ray, _ = scene.sensors()[0].sample_ray(0, 0.5, film, mi.Point2f(0.5))
    hit = scene.ray_intersect(ray)
    emitter = dr.gather(mi.EmitterPtr, scene.emitters_dr(), index % count)
    sample, arriving = emitter.sample_direction(hit, mi.Point2f(0.5), hit.is_valid())
    reflected = hit.bsdf().eval(mi.BSDFContext(), hit, hit.to_local(sample.d), hit.is_valid())
    origin = hit.p + hit.n * dr.sign(dr.dot(hit.n, sample.d)) * offset_m
    blocked = scene.ray_test(mi.Ray3f(origin, sample.p - origin, 0.99997, 0, ray.wavelengths))
    return dr.select(blocked, 0, arriving * reflected)


def translate(scene: Json, size: tuple[int, int], bounces: int | None) -> Any:
    camera = scene["camera"]
    parts = [shape for entry in scene["objects"] for shape in shapes(entry, scene["materials"][entry["material"]])]
    parts += [light(entry) for entry in scene.get("lights", [])]
    parts += [sky(scene["sky"])] if "sky" in scene else []
    sensor = {
        "type": "perspective",
        "fov": camera["fov_y"],
        "fov_axis": "y",
        "near_clip": 1e-4,
        "to_world": mi.ScalarTransform4f().look_at(camera["position"], camera["look_at"], [0, 1, 0]),
        "film": {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}},
    }
    integrator = {"type": "path", "max_depth": -1 if bounces is None else bounces + 2}
    named = {f"part{index}": part for index, part in enumerate(parts)}
    return mi.load_dict({"type": "scene", "sensor": sensor, "integrator": integrator, **named})

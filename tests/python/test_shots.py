"""Studies of several shots, and the fixes that they write."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import HOSTILE_NAME, PROGRAM, ROOT, lightproof, outcome, read_channels, report_in, same_pixels

QUICK = ("--runs", 2, "--frames", 4, "--target-error", 0.05)
HALL = {"name": "hall", "position": [1, 2, 5], "look_at": [1, 0, 0]}
SHOP = {"name": "shop", "position": [-6, 2, 5], "look_at": [-6, 0, 0]}


def write_level(cameras, name="level.json", **more):
    """A hall, and behind its wall a shop whose bright lights take the hall's samples."""
    level = {
        "size": [64, 36],
        "ev100": 1,
        "cameras": cameras,
        "objects": [
            {"shape": "plane", "scale": 30},
            {"shape": "box", "position": [-3.2, 0, 0], "scale": [0.1, 30, 30]},
        ],
        "lights": [
            {"name": "lamp", "type": "point", "position": [1, 2, 1], "intensity": 10},
            {
                "name": "sign",
                "type": "point",
                "position": [-5, 1, -2],
                "intensity": 900,
                "array": {"count": 6, "step": [0, 0, 0.5]},
            },
        ],
        **more,
    }
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(json.dumps(level))
    return name


def advice_on(report, problem):
    return next(advice for advice in report["advice"] if advice["problem"] == problem)


def test_each_shot_is_the_study_of_its_camera_and_the_worst_comes_first(here):
    level = write_level([SHOP, HALL])
    lightproof("study", level, "-o", "all", "--camera", "all", "--advice", 0, *QUICK)
    lightproof("study", level, "-o", "hall", "--camera", "hall", "--advice", 0, *QUICK)
    hall, shop = report_in("all")["shots"]
    assert (hall["name"], shop["name"]) == ("hall", "shop")
    assert hall["visible_share"] > shop["visible_share"]
    assert hall["energy_bias"] == report_in("hall")["energy_bias"]
    assert same_pixels(here / "all" / hall["folder"] / "realtime.exr", "hall/realtime.exr")


@pytest.mark.parametrize("cameras", [("--camera", "all"), ("--camera", "hall")])
def test_advice_that_would_darken_another_camera_is_rejected(here, cameras):
    level = write_level([HALL, SHOP])
    assert "is rejected" in lightproof("study", level, "-o", "out", *cameras, *QUICK)
    advice = advice_on(report_in("out"), "hidden_lights")
    assert advice["darkens"] == ["shop"] and not advice["helps"]
    for scene, image in [(level, "before.exr"), ("out/fixed.json", "after.exr")]:
        lightproof("render", scene, "--direct", "--camera", "shop", "-o", image)
    assert same_pixels("before.exr", "after.exr")


def test_the_fixed_files_give_what_the_report_promised(here):
    (here / "art").mkdir()
    (here / "art/crate.obj").write_bytes((ROOT / "scenes/effects/cube.obj").read_bytes())
    level = json.loads(Path(write_level([HALL], "art/level.json")).read_text())
    level["objects"].append({"file": "crate.obj", "position": [2, 0, -3]})
    Path("art/level.json").write_text("// A comment.\n" + json.dumps(level))
    lightproof("study", "art/level.json", "-o", "deep/out", "--set", "Spatial=0", *QUICK)
    fixes = report_in("deep/out")["fixes"]
    assert fixes["helps"] and fixes["light_count"] == 6
    assert "r.MegaLights.Spatial=0" in Path("deep/out/fixes.ini").read_text()

    lightproof("study", "deep/out/fixed.json", "--cvars", "deep/out/fixes.ini", "-o", "again", "--advice", 0, *QUICK)
    again = report_in("again")
    assert again["typical_noise"] == pytest.approx(fixes["after"]["typical_noise"], abs=0.002)
    assert again["typical_noise"] < 0.1 * fixes["before"]["typical_noise"]
    assert same_pixels("again/reference.exr", "deep/out/reference.exr")


def test_an_edit_moves_a_light_in_the_world_whatever_its_parents(here):
    model = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 50}]}},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "bulb", "translation": [0, 1, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    }
    Path("lamp.gltf").write_text(json.dumps(model))
    floor = {"shape": "plane", "scale": 30}
    turned = {"file": "lamp.gltf", "rotation": [0, 90, 0], "scale": 2}
    write_level(
        [HALL],
        "a.json",
        objects=[floor, turned],
        lights=[],
        light_edits=[{"light": "bulb", "move": [1, 0.5, 0], "range": 4}],
    )
    write_level(
        [HALL],
        "b.json",
        objects=[floor],
        lights=[{"type": "point", "position": [1, 2.5, 0], "intensity": 50, "range": 4}],
    )
    for name in "ab":
        lightproof("render", f"{name}.json", "--direct", "-o", f"{name}.exr")
    assert read_channels("a.exr")["G"] == pytest.approx(read_channels("b.exr")["G"], rel=1e-4, abs=1e-6)
    write_level([HALL], "c.json", light_edits=[{"light": "lampp", "range": 4}])
    assert 'Did you mean "lamp"' in outcome("info", "c.json").stderr


def test_moments_along_a_path_are_shots_and_unlit_ones_are_left_out(here):
    keys = [{"time": t, "look_at": target} for t, target in [(0, [1, 0, 0]), (1, [2, 0, 0]), (2, [50, 90, 5])]]
    level = write_level([{"name": HOSTILE_NAME, "position": [1, 2, 5], "keyframes": keys}])
    lightproof("study", level, "-o", "out", "--moments", 3, "--advice", 0, *QUICK)
    report = report_in("out")
    assert sorted(shot["at"] for shot in report["shots"]) == [0, 1]
    assert "at 2 s" in report["warnings"][0]
    assert all((here / "out" / shot["folder"]).resolve().parent == here / "out" for shot in report["shots"])


def test_a_sweep_goes_by_its_worst_shot(here):
    level = write_level([SHOP, HALL])
    lightproof("sweep", level, "-o", "out", "--camera", "all", "--vary", "NumSamplesPerPixel=4,16", *QUICK)
    report = json.loads(Path("out/sweep.json").read_text())
    assert len({shot["flip"] for shot in report["shots"]}) == 2
    for figure in ["flip", "rays", "typical_noise"]:
        assert report["points"][0][figure] == max(shot[figure] for shot in report["shots"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--camera", "hall", "--camera", "shoop"], 'Did you mean "shop"'),
        (["--moments", 3], "no keyframes"),
        (["--sample", 5], "must be from"),
        (["--sample", 0.1, "--crop", "0,0,8,8"], "cannot also be sampled"),
        (["--camera", "all", "--method", "restir", "--method", "clustered"], "only one shot"),
    ],
)
def test_bad_shots_are_refused_before_any_output(here, options, cause):
    result = outcome("study", write_level([HALL, SHOP]), "-o", "out", *options)
    assert result.returncode == 2 and cause in result.stderr
    assert not Path("out").exists()


def test_a_study_below_the_scenes_size_says_so_first(here):
    summary = lightproof("study", write_level([HALL]), "-o", "out", "--size", "32x18", "--advice", 0, *QUICK)
    assert summary.startswith("These figures are for 32x18, and do not hold at the scene's own 64x36.")


def test_a_long_study_names_a_sample_before_any_real_work(here):
    level = write_level([HALL], size=[3840, 2160])
    command = [PROGRAM, "study", level, "-o", "out", "--runs", "400", "--device", "cpu"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        first = next((line for line in process.stderr if line.startswith(("Reference", "This will"))), "")
        process.kill()
    assert re.search(r"This will take about .* (minutes|hours)\. .* add --sample 0\.\d+", first)

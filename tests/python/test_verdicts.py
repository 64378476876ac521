"""The figures of a verdict, and its words, on images and scenes whose answers are known."""

import json
import re

import numpy as np
import pytest
from conftest import CASES, ROOT, compare, lightproof, outcome, read_channels, report_in, rgb_of, write_exr, write_rgb
from scipy import stats

pytestmark = pytest.mark.usefixtures("here")
LUMINOUS = np.array([0.2126, 0.7152, 0.0722])
QUICK = ["--runs", 4, "--frames", 8, "--advice", 0]


def grey(values):
    return np.repeat(np.asarray(values)[..., None], 3, -1)


def write_runs(make, count):
    return [write_rgb(f"run{k}.exr", grey(make())) for k in range(count)]


def with_bulb(emission):
    scene = json.loads((CASES / "bulb.json").read_text())
    scene["materials"]["e"]["emission"] = [emission] * 3
    del scene["ev100"]
    with open("scene.json", "w") as file:
        json.dump(scene, file)
    return "scene.json"


def test_a_bulb_changes_no_relative_figure():
    assert (
        outcome("study", CASES / "bulb.json", "-o", "out", *QUICK, "--fail-if", "abs_energy_bias>0.05").returncode == 1
    )
    truth, game = (read_channels(f"out/{name}.exr") for name in ["reference", "realtime"])
    lit = [((rgb_of(image, "diffuse.") + rgb_of(image, "specular.")) @ LUMINOUS).sum() for image in (game, truth)]
    assert report_in("out")["energy_bias"]["value"] == pytest.approx(lit[0] / lit[1] - 1, abs=1e-5)
    assert report_in("out")["verdict"].startswith("86.")

    def figures(emission):
        lightproof("study", with_bulb(emission), "-o", "out", *QUICK)
        report = report_in("out")
        keys = ["ev100", "rel_bias", "rel_noise", "typical_bias", "typical_noise"]
        return [report[key] for key in keys] + [entry["value"] for entry in report["ledger"]]

    assert figures(1e9) == pytest.approx(figures(1e3), abs=1e-4)


def test_a_bulb_does_not_end_a_render_early():
    scene = json.loads((CASES / "bulb.json").read_text())
    scene["lights"] = [{"type": "sphere", "position": [0, 3, -3], "radius": 1, "intensity": 20}]
    with open("scene.json", "w") as file:
        json.dump(scene, file)
    lightproof("render", "scene.json", "--direct", "--target-error", 0.004, "-o", "truth.exr")
    assert compare("truth.exr", "truth.exr")["reference_error"] < 0.00401


@pytest.mark.parametrize("precision", [np.float32, np.float16])
def test_compare_takes_a_captures_emission_from_the_reference(precision):
    lightproof("render", CASES / "bulb.json", "--direct", "-o", "truth.exr")
    truth = read_channels("truth.exr")
    light, emission = rgb_of(truth, "diffuse.") + rgb_of(truth, "specular."), rgb_of(truth, "emission.")
    report = compare("truth.exr", write_exr("capture.exr", {"RGB": (0.7 * light + emission).astype(precision)}))
    assert report["energy_bias"]["value"] == pytest.approx(-0.3, abs=0.002)
    assert "Emission" not in report["verdict"]
    report = compare("truth.exr", write_rgb("unlit-bulb.exr", light))
    assert report["energy_bias"]["value"] == pytest.approx(0, abs=0.002)
    assert report["emission_bias"] == pytest.approx(-1, abs=1e-4) and "Emission" in report["verdict"]


@pytest.mark.parametrize("runs", [4, 16])
def test_typical_figures_are_the_planted_ones_whatever_the_runs_and_the_wild_pixels(runs):
    random = np.random.default_rng(runs)
    truth = 1 + random.random((200, 300))
    bias = random.normal(0, 0.04, truth.shape)
    noise = np.broadcast_to(np.linspace(0.02, 0.12, 300), truth.shape).copy()
    noise[random.random(truth.shape) < 0.002] = 30
    files = write_runs(lambda: truth * (1 + bias + noise * random.normal(size=truth.shape)), runs)
    report = compare(write_rgb("truth.exr", grey(truth)), *files)
    assert report["rel_noise"] > 1 and report["worst_hundredths_share"] > 0.95
    assert [report["typical_bias"], report["typical_bias_p95"]] == pytest.approx(
        0.04 * stats.halfnorm.ppf([0.5, 0.95]), rel=0.1
    )
    assert [report["typical_noise"], report["typical_noise_p95"]] == pytest.approx([0.07, 0.115], rel=0.1)


def test_noise_alone_is_hardly_a_typical_bias():
    random = np.random.default_rng(1)
    files = write_runs(lambda: 1 + 0.1 * random.normal(size=(200, 200)), 4)
    # The median of the mean's own size would be 0.034.
    assert compare(write_rgb("truth.exr", np.ones((200, 200, 3))), *files)["typical_bias"] < 0.01


def test_a_viewer_sees_only_what_exposure_and_the_tone_curve_leave():
    # Bands that are black, middle grey and blown out, of which each is a fifth too dark.
    truth = np.repeat([[1e-4, 0.18, 50]], 200, 1).repeat(60, 0)
    reference = write_rgb("truth.exr", grey(truth), **{"lightproof:ev100": "0"})
    assert compare(reference, write_rgb("dark.exr", grey(0.8 * truth)))["visible_share"] == pytest.approx(
        1 / 3, abs=0.02
    )
    assert compare(reference, write_rgb("near.exr", grey(0.98 * truth)))["visible_share"] == 0


def test_a_total_that_rests_on_highlights_says_so():
    truth = np.ones((100, 100))
    truth[50, 40:60] = 100
    test = np.where(truth > 1, 0.5, 0.95) * truth
    reference = write_rgb("truth.exr", grey(truth), **{"lightproof:ev100": "2"})
    report = compare(reference, write_rgb("test.exr", grey(test)))
    expected = {"share_of_pixels": 0.002, "energy_bias": -1000 / 11980, "others_energy_bias": -0.05, "blown_out": True}
    assert report["few_pixels"] == pytest.approx(expected)
    assert "8.3 points are lost in blown-out highlights on 0.20%" in report["verdict"]
    assert compare(reference, write_rgb("even.exr", grey(0.9 * truth)))["few_pixels"] is None


@pytest.mark.parametrize("runs", [2, 8])
def test_the_verdicts_points_add_up_to_the_bias(runs):
    scene = ROOT / "scenes/methods/moving-lights.json"
    lightproof("study", scene, "--size", "32x18", "-o", "out", "--runs", runs, "--frames", 60, "--advice", 0)
    report = report_in("out")
    [sentences] = [text for text in report["findings"] if " points" in text and "few pixels" not in text]
    total = 0
    for clause in re.split(r"; |\. ", sentences):
        sign = 1 if re.search(r"added|add |gain", clause) else -1
        total += sign * sum(map(float, re.findall(r"\d+\.?\d*", clause)))
    assert total == pytest.approx(100 * report["energy_bias"]["value"], abs=0.3)
    assert runs > 2 or "could not be assigned" in sentences


def test_display_values_are_called_that():
    scene = json.loads((CASES / "overexposed.json").read_text())
    lightproof("render", CASES / "overexposed.json", "--direct", "-o", "dim.png")
    lightproof("render", CASES / "overexposed.json", "--direct", "-o", "dim.exr")
    for light in scene["lights"]:
        light["intensity"] *= 1.5
    with open("bright.json", "w") as file:
        json.dump(scene, file)
    lightproof("render", "bright.json", "--direct", "-o", "bright.png")
    assert "display values" in compare("dim.png", "bright.png")["findings"][0]
    for pair in [("dim.exr", "dim.png"), ("dim.png", "dim.exr")]:
        report = compare(*pair)
        assert "display values" in report["findings"][0] and report["metrics"]["mae"] < 1e-4
    light = rgb_of(read_channels("dim.exr"))
    clipped = write_rgb("clipped.exr", np.minimum(light, np.float32(np.quantile(light, 0.6))))
    assert "clipped" in compare("dim.exr", clipped)["findings"][0]
    assert not compare("dim.exr", write_rgb("whole.exr", light))["display_values"]


def test_a_study_with_no_light_to_answer_for_is_refused(here):
    scene = json.loads((CASES / "bulb.json").read_text())
    for lights in [[], [{"type": "point", "position": [0, -5, 0], "intensity": 100}]]:
        (here / "scene.json").write_text(json.dumps(scene | {"lights": lights}))
        for command in [["study"], ["study", "--method", "megalights", "--method", "restir"], ["sweep"]]:
            result = outcome(*command, "scene.json", "-o", "out")
            assert result.returncode == 2 and "nothing to judge" in result.stderr
            assert not (here / "out").exists()
    lightproof("render", "scene.json", "--direct", "-o", "truth.exr")
    lightproof("simulate", "scene.json", "--frames", 1, "-o", "game.exr")
    assert "nothing to judge" in outcome("compare", "truth.exr", "game.exr").stderr


def test_a_references_doubts_reach_every_verdict():
    job = ["study", CASES / "caustic.json", "-o", "out", "--method", "restir-gi", "--size", "8x8", *QUICK]
    lightproof(*job)
    first = report_in("out")
    assert "reused" in outcome(*job).stderr
    assert first["reference_doubts"] == ["sharp_caustics", "missed_target"]
    assert [report_in("out")[key] for key in ["warnings", "verdict"]] == [first["warnings"], first["verdict"]]

    lightproof("render", CASES / "caustic.json", "-o", "truth.exr")
    report = compare("truth.exr", CASES / "without-the-bulb.exr")
    assert "The reference may be too dark" in report["verdict"] and "caustics" in report["warnings"][0]
    assert "mismatch" not in report

"""Images that would pass a gate, or fail it, for the wrong reason."""

import json
import shutil
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from conftest import CASES, ROOT, compare, lightproof, outcome, read_channels, report_in, rgb_of, write_rgb
from skimage.io import imsave

pytestmark = pytest.mark.usefixtures("here")
SCATTERED = [ROOT / "scenes/effects/scattered.json", "--size", "64x36"]


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    """A truth's file, and the pixels of a frame of MegaLights."""
    folder = tmp_path_factory.mktemp("zoo")
    scene = [ROOT / "scenes/light-zoo.json", "--size", "240x100"]
    lightproof("render", *scene, "--direct", "--spp", 8, "-o", folder / "truth.exr")
    lightproof("simulate", *scene, "--frames", 8, "-o", folder / "game.exr")
    return folder / "truth.exr", rgb_of(read_channels(folder / "game.exr"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda image: image[::-1], "is flipped upside down"),
        (lambda image: image[:, ::-1], "is mirrored left to right"),
        (lambda image: 40 * image[::-1, ::-1], "is flipped upside down and mirrored left to right"),
        (lambda image: np.roll(image, 1, 1), "is shifted 1 pixel to the right"),
        (lambda image: np.roll(image, (-9, -20), (0, 1)), "is shifted 20 pixels to the left and 9 pixels up"),
        (lambda image: np.roll(image[::-1], 2, 0), "is flipped upside down and shifted 2 pixels down"),
    ],
)
def test_a_capture_that_lies_wrongly_passes_no_gate(zoo, change, words):
    truth, game = zoo
    result = outcome("compare", truth, write_rgb("capture.exr", change(game)), "--fail-if", "abs_energy_bias>100")
    assert result.returncode == 2 and f"{words}." in result.stdout.splitlines()[0]


def test_a_capture_that_is_only_noisy_or_biased_is_scored(zoo):
    truth, game = zoo
    noisy = game * np.random.default_rng(1).exponential(1, game.shape[:2])[..., None]
    for image in [game, noisy, game * np.linspace(0.2, 1, 240)[:, None], np.ones_like(game)]:
        report = compare(truth, write_rgb("capture.exr", image))
        assert "mismatch" not in report and "suspect_scale" not in report and "clipped" not in report


@pytest.mark.parametrize(("factor", "name"), [(683, "683"), (1 / np.pi, "pi"), (1 / 8, "power of two"), (37, "units")])
def test_a_slip_of_units_is_named(zoo, factor, name):
    truth, game = zoo
    report = compare(truth, write_rgb("capture.exr", factor * game))
    assert name in report["findings"][1]
    assert report["suspect_scale"]["scale"] == pytest.approx(1 / factor, rel=0.05 if name == "units" else 1e-6)


def test_a_slip_of_units_under_an_uneven_loss_is_named_with_its_rivals():
    truth = np.random.default_rng(1).random((32, 64, 3)) + 1
    # The middle of this loss takes 683 to 512.
    capture = 683 * truth * np.linspace(0.55, 0.95, 64)[:, None]
    cause = compare(write_rgb("truth.exr", truth), write_rgb("capture.exr", capture))["suspect_scale"]["cause"]
    assert cause.startswith("683") and "512" in cause


def render_direct(scene):
    Path("scene.json").write_text(json.dumps({"size": [96, 54], **scene}))
    lightproof("render", "scene.json", "--direct", "--spp", 8, "-o", "truth.exr")
    return read_channels("truth.exr")


def yard(lamp_x=-2, **floor):
    return {
        "camera": {"position": [0, 1.5, 5], "look_at": [0, 1, 0]},
        "materials": {"bulb": {"emission": [1e5] * 3}, "glowing": {"emission": [30] * 3}},
        "objects": [
            {"shape": "plane", "scale": 12, **floor},
            {"shape": "box", "position": [1, 0.5, 0]},
            {"shape": "box", "position": [-2, 0.3, 1], "scale": 0.6},
        ],
        "lights": [{"type": "point", "position": [lamp_x, 3, 2], "intensity": 50}],
    }


def test_a_captures_sky_is_not_the_methods_light():
    truth = render_direct(yard())
    capture = np.where((truth["Z"] == 0)[..., None], 3.0, 0.8 * rgb_of(truth))
    report = compare("truth.exr", write_rgb("sky.exr", capture))
    assert "mismatch" not in report and report["energy_bias"]["value"] == pytest.approx(-0.2, abs=1e-5)
    assert report["visible_share"] == compare("truth.exr", write_rgb("bare.exr", 0.8 * rgb_of(truth)))["visible_share"]
    assert "upside down" in compare("truth.exr", write_rgb("flipped.exr", capture[::-1]))["mismatch"]


def test_a_lamp_on_the_other_side_is_no_mirror_image():
    capture = write_rgb("capture.exr", rgb_of(render_direct(yard(lamp_x=2))))
    render_direct(yard())
    assert "mismatch" not in compare("truth.exr", capture)


def test_a_blurred_bulb_adds_no_light_and_a_glowing_floor_hides_none():
    bulb = {"shape": "sphere", "position": [0, 0.2, 2], "scale": 0.1, "material": "bulb"}
    truth = render_direct({**yard(), "objects": [*yard()["objects"], bulb]})
    glow = rgb_of(truth, "emission.")
    blurred = rgb_of(truth) - glow / 2 + sum(np.roll(glow, step, axis) for step in (-1, 1) for axis in (0, 1)) / 8
    assert compare("truth.exr", write_rgb("blurred.exr", blurred))["energy_bias"]["value"] == pytest.approx(0, abs=1e-3)
    assert compare("truth.exr", write_rgb("dim.exr", rgb_of(truth) / 683))["energy_bias"]["value"] >= -1

    truth = render_direct(yard(material="glowing"))
    glow = rgb_of(truth, "emission.")
    report = compare("truth.exr", write_rgb("bright.exr", glow + 10 * (rgb_of(truth) - glow)))
    assert report["energy_bias"]["value"] == pytest.approx(9, rel=1e-3)


@pytest.mark.parametrize("bias", [0, 0.05])
def test_skewed_noise_decides_no_gate_on_the_typical_bias(bias):
    random = np.random.default_rng(1)
    truth = write_rgb("truth.exr", np.ones((96, 96, 3)))
    noise = [np.repeat(0.8 + random.gamma(1, 0.2, (96, 96, 1)), 3, 2) for _ in range(4)]
    runs = [write_rgb(f"{i}.exr", (1 - bias) * each) for i, each in enumerate(noise)]
    report = compare(truth, *runs)
    assert report["typical_bias_interval"]["low"] <= bias <= report["typical_bias_interval"]["high"]
    assert report["few_pixels"] is None
    assert outcome("compare", truth, *runs, "--fail-if", "typical_bias>0.035").returncode in (2, int(bias > 0))


def test_light_where_a_frames_reference_has_none_fails_a_gate():
    for frame, (truth, test) in enumerate([(1, 1), (0, 0.5), (0, 0)]):
        write_rgb(f"truth.{frame}.exr", np.full((8, 8, 3), truth))
        write_rgb(f"lagging.{frame}.exr", np.full((8, 8, 3), test))
    for gate in ["abs_energy_bias>0.5", "visible_share>0.5", "mae>0.1"]:
        assert outcome("compare", "truth.#.exr", "lagging.#.exr", "--fail-if", gate).returncode == 1
        assert outcome("compare", "truth.#.exr", "truth.#.exr", "--fail-if", gate).returncode == 0
    assert "1 of them show light" in compare("truth.#.exr", "lagging.#.exr")["verdict"]


def test_a_sequence_replaces_no_capture():
    before = write_rgb(Path("shot.1.exr"), np.ones((8, 8, 3))).read_bytes()
    for command in [["simulate"], ["render", "--direct"]]:
        result = outcome(*command, *SCATTERED, "--frames", 2, "-o", "shot.#.exr")
        assert result.returncode == 2 and Path("shot.1.exr").read_bytes() == before


def test_a_region_is_in_the_users_pixels_at_any_screen_percentage():
    Path("scene.json").write_text(json.dumps({"size": [96, 54], **yard()}))
    shares = []
    for percentage in (100, 50):
        settings = ["--set", f"r.ScreenPercentage={percentage}", "--runs", 2, "--frames", 2, "--advice", 0]
        lightproof("study", "scene.json", "-o", "out", "--region", "right=48,0,48,54", *settings)
        shares.append(report_in("out")["regions"]["right"]["share_of_light"])
    assert shares[1] == pytest.approx(shares[0], rel=0.03)


def test_a_gate_that_its_interval_cannot_decide_is_an_error():
    truth = write_rgb("truth.exr", np.ones((8, 8, 3)))
    # The mean is 1.01, and Student's interval for it is 0.946 to 1.074.
    runs = [write_rgb(f"{value}.exr", np.full((8, 8, 3), value)) for value in (0.975, 1.045, 0.975, 1.045)]

    def gate(*conditions):
        return outcome("compare", truth, *runs, *(word for text in conditions for word in ("--fail-if", text)))

    for condition in ["abs_energy_bias>0.02", "abs_energy_bias>0.005", "energy_bias<-0.05"]:
        assert gate(condition).returncode == 2 and "cannot be decided" in gate(condition).stderr
    assert gate("abs_energy_bias>0.08", "energy_bias<-0.06").returncode == 0
    assert gate("abs_energy_bias>0.02", "energy_bias>-0.06").returncode == 1
    assert outcome("compare", truth, truth, "--fail-if", "abs_energy_bias>0").returncode == 0


def test_a_stated_colour_space_or_exposure_is_converted(here):
    colours = np.random.default_rng(1).random((12, 12, 3))
    truth = write_rgb("truth.exr", colours)
    # The published matrices from linear Rec. 709: with Bradford's adaptation for ACEScg, and of ITU-R BT.2087.
    to_ap1 = [[0.613097, 0.339523, 0.047379], [0.070194, 0.916354, 0.013452], [0.020616, 0.109570, 0.869815]]
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    ap1 = (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767)
    srgb = np.where(colours < 0.0031308, 12.92 * colours, 1.055 * colours ** (1 / 2.4) - 0.055)
    for pixels, header in [
        (colours @ np.transpose(to_ap1), {"colorInteropID": "lin_ap1_scene"}),
        (colours @ np.transpose(to_ap1), {"chromaticities": ap1}),
        (colours @ np.transpose(to_2020), {"colorInteropID": "lin_rec2020_scene"}),
        (colours @ np.transpose(to_ap1), {"oiio:ColorSpace": "ACEScg"}),
        (colours @ np.transpose(to_ap1), {"unreal/colorSpace/destination": "ACES - ACEScg"}),
        (srgb, {"colorInteropID": "srgb_rec709_scene"}),
        (colours, {"colorInteropID": "lin_rec709_scene"}),
        (colours / 100, {"whiteLuminance": 100.0}),
    ]:
        assert compare(truth, write_rgb("test.exr", pixels, **header))["metrics"]["mae"] < 2e-4, header
    unknown = write_rgb("test.exr", colours, colorInteropID="studio:secret")
    assert outcome("compare", truth, unknown, "--fail-if", "flip>1").returncode == 2

    # One pixel of 128 x 2^(130 - 136) = 2, after two exposures.
    (here / "test.hdr").write_bytes(
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=4\nEXPOSURE= 2\n\n-Y 1 +X 1\n\x80\x80\x80\x82"
    )
    report = compare(write_rgb("quarter.exr", np.full((1, 1, 3), 0.25)), "test.hdr")
    assert report["energy_bias"]["value"] == pytest.approx(0, abs=0.005)

    # This file's rows run from the bottom up.
    rows = b"\x80\x80\x80\x82\x80\x80\x80\x81"
    (here / "rising.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n+Y 2 +X 1\n" + rows)
    assert compare(write_rgb("upright.exr", [[[1] * 3], [[2] * 3]]), "rising.hdr")["metrics"]["mae"] < 0.01


def test_light_against_anothers_display_values_passes_no_gate():
    imsave("shot.png", np.full((8, 8, 3), 128, np.uint8), check_contrast=False)
    result = outcome("compare", write_rgb("truth.exr", np.ones((8, 8, 3))), "shot.png", "--fail-if", "flip>1")
    assert result.returncode == 2 and "display values" in result.stdout


def test_frames_of_one_run_are_not_taken_for_runs():
    # Without headers to go by, it takes a few hundred blocks of pixels to tell.
    scene = [*SCATTERED[:-1], "320x180"]
    lightproof("render", *scene, "--direct", "--spp", 8, "-o", "truth.exr")
    for seed in range(3):
        lightproof("simulate", *scene, "--frames", 24, "--seed", seed, "-o", f"{seed}.##.exr")
    frames = [f"0.{frame}.exr" for frame in range(18, 24)]
    captures = [write_rgb(f"capture-{name}", rgb_of(read_channels(name))) for name in frames]
    for files in [frames, captures]:
        report = compare("truth.exr", *files)
        assert report["runs"] == 1 and report["rel_noise"] is None and len(report["over_time"]["frames"]) == 6
        assert "frames of one run" in report["verdict"]
    assert compare("truth.exr", *frames, *(name.replace("0.", "1.", 1) for name in frames))["runs"] == 2

    last = [f"{seed}.23.exr" for seed in range(3)]
    shutil.copy(last[0], "copy.exr")
    assert compare("truth.exr", *last, "copy.exr")["runs"] == 3
    assert compare("truth.exr", *(write_rgb(f"c{name}", rgb_of(read_channels(name))) for name in last))["runs"] == 3


@pytest.mark.parametrize("change", [["--set", "Spatial=0"], ["--seed", 1], ["--method", "restir"], ["--at", 9]])
def test_frames_left_by_another_run_pass_no_gate(change):
    lightproof("render", *SCATTERED, "--direct", "-o", "truth.exr")
    lightproof("simulate", *SCATTERED, "--frames", 4, "-o", "game.#.exr")
    assert "left from another run" in outcome("simulate", *SCATTERED, "--frames", 2, "-o", "game.#.exr", *change).stderr
    result = outcome("compare", "truth.exr", "game.#.exr", "--fail-if", "flip>1")
    assert result.returncode == 2 and "game.2.exr is left from a run with other settings" in result.stderr


@pytest.mark.parametrize("clock", [[], ["--at", 1.5], ["--fps", 23.976], ["--at", 0]])
@pytest.mark.parametrize("scene", ["still.json", "moving.json"])
def test_simulate_and_render_show_the_same_moments(scene, clock):
    lightproof("render", CASES / scene, "--direct", "--frames", 40, *clock, "-o", "truth.##.exr")
    lightproof("simulate", CASES / scene, "--frames", 40, *clock, "-o", "game.##.exr")
    assert "mismatch" not in compare("truth.##.exr", "game.##.exr")
    if "--fps" in clock:
        return
    for frame in [1, 7, 38]:
        time = (round(60 * clock[1]) - 39 + frame if clock else frame) / 60
        lightproof("render", CASES / scene, "--direct", f"--at={time}", "-o", "one.exr")
        assert OpenEXR.File(f"game.{frame:02}.exr").header()["lightproof:at"] == repr(time)
        assert compare("one.exr", f"truth.{frame:02}.exr")["metrics"]["mse"] == 0
        assert "mismatch" not in compare("one.exr", f"game.{frame:02}.exr")
    if scene == "still.json":
        assert "mismatch" not in compare("truth.39.exr", "game.##.exr")

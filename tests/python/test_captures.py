"""Images that would pass a gate, or fail it, for the wrong reason."""

import shutil

import numpy as np
import OpenEXR
import pytest
from conftest import CASES, ROOT, compare, lightproof, outcome, read_channels, rgb_of, write_rgb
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

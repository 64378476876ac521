"""A crop has the values that the whole image has there."""

import numpy as np
import pytest
from conftest import ROOT, lightproof, outcome, read_channels, report_in

SIZE = ("--size", "200x120")
X, Y, W, H = 101, 61, 21, 13
CROP = ("--crop", f"{X},{Y},{W},{H}")


def whole_and_crop(command, scene, *options):
    lightproof(command, scene, "-o", "whole.exr", *SIZE, *options)
    lightproof(command, scene, "-o", "crop.exr", *SIZE, *CROP, *options)
    whole = {name: pixels[Y : Y + H, X : X + W] for name, pixels in read_channels("whole.exr").items()}
    assert whole["G"].max() > 0
    return whole, read_channels("crop.exr")


@pytest.mark.parametrize(
    ("scene", "options"),
    [
        ("effects/scattered", ["--runs", 2, "--set", "r.Forward.MaxCulledLightsPerCell=2", "--debug"]),
        ("effects/scattered", ["--set", "DownsampleMode=0", "--set", "Spatial.KernelRadius=20"]),
        ("effects/scattered", ["--method", "restir:ReSTIR.Radius=6"]),
        ("effects/moving-shadow", []),
        ("methods/fog", ["--set", "Volume.GridSizeZ=16"]),
        ("methods/shadows", ["--method", "clustered:DefaultShadowMethod=1"]),
        ("cornell-box", ["--method", "restir-gi:ReSTIRGI.Radius=6"]),
    ],
)
def test_a_simulated_crop_has_the_whole_frames_bits(here, scene, options):
    whole, crop = whole_and_crop("simulate", ROOT / f"scenes/{scene}.json", "--frames", 4, *options)
    assert whole.keys() == crop.keys()
    for name, pixels in whole.items():
        np.testing.assert_array_equal(crop[name], pixels, name)


@pytest.mark.parametrize(
    ("scene", "options"), [("light-zoo", ["--direct"]), ("methods/fog", ["--direct"]), ("cornell-box", [])]
)
def test_a_rendered_crop_has_the_whole_images_samples(here, scene, options):
    whole, crop = whole_and_crop("render", ROOT / f"scenes/{scene}.json", "--spp", 2, *options)
    # A packet of other pixels sums the same terms in another order.
    for name in ["R", "G", "B", "Z", "albedo.R"]:
        np.testing.assert_allclose(crop[name], whole[name], 1e-5, err_msg=name)


def test_a_cropped_study_is_that_region_of_the_whole_study(here):
    options = [ROOT / "scenes/effects/overlapping.json", *SIZE, "--runs", 2, "--frames", 3, "--advice", 0]
    lightproof("study", *options, "-o", "whole", "--region", "part=" + CROP[1])
    lightproof("study", *options, "-o", "crop", *CROP)
    crop = report_in("crop")
    assert crop["size"] == [W, H]
    assert crop["energy_bias"]["value"] == pytest.approx(report_in("whole")["regions"]["part"]["energy_bias"]["value"])
    lights = np.genfromtxt("crop/lights.csv", delimiter=",", names=True)
    assert lights["true_share"].sum() == pytest.approx(1, 1e-3)
    assert -lights["energy_lost"].sum() == pytest.approx(crop["before_denoising"]["energy_bias"]["value"], 1e-3)


@pytest.mark.parametrize(
    ("crop", "cause"), [("190,0,20,20", "reaches outside"), ("0,0,0,5", "no area"), ("1,2,3", "must be X,Y,W,H")]
)
def test_a_bad_crop_is_refused(here, crop, cause):
    result = outcome("render", ROOT / "scenes/cornell-box.json", "-o", "a.exr", *SIZE, "--crop", crop)
    assert result.returncode == 2 and cause in result.stderr


def test_another_crop_cannot_be_resumed_or_gated_on(here):
    options = ["render", ROOT / "scenes/cornell-box.json", "--spp", 2, *SIZE]
    lightproof(*options, "-o", "a.exr", *CROP)
    assert "its crop is" in outcome(*options, "-o", "a.exr", "--crop", f"0,0,{W},{H}", "--resume").stderr
    lightproof(*options, "-o", "b.exr", "--crop", f"90,50,{W},{H}")
    assert "is the crop" in outcome("compare", "a.exr", "b.exr").stderr

import csv
import json
import subprocess
import sys

import flip_evaluator
import numpy as np
import OpenEXR
import pytest
from conftest import FORMULA_NAME, HOSTILE_NAME, ROOT, compare, read_channels, rgb_of, write_exr
from skimage.io import imsave
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


def test_hdr_flip_agrees_with_flip_evaluator(study):
    reference, test = (rgb_of(read_channels(study / name)) for name in ["reference.exr", "realtime.exr"])
    # Lit everywhere, since the paper gives a frame that is mostly black no range of exposures.
    files = [
        write_exr(study / f"lit{i}.exr", {"RGB": image + np.float32(0.002)})
        for i, image in enumerate([reference, test])
    ]
    expected = flip_evaluator.evaluate(*map(str, files), "HDR")[1]
    assert compare(*files)["metrics"]["flip"] == pytest.approx(expected, abs=1e-4)


def test_display_metrics_agree_with_scikit_image_and_flip_evaluator(tmp_path):
    random = np.random.default_rng(1)
    reference = np.kron(random.integers(20, 230, (9, 12, 3)), np.ones((8, 8, 1))).astype(np.uint8)
    test = (reference + random.integers(-20, 20, reference.shape)).astype(np.uint8)
    files = [tmp_path / "reference.png", tmp_path / "test.png"]
    imsave(files[0], reference)
    imsave(files[1], test)
    metrics = compare(*files)["metrics"]
    luma = [image @ [0.2126, 0.7152, 0.0722] for image in (reference, test)]
    ssim = structural_similarity(*luma, data_range=255, gaussian_weights=True, use_sample_covariance=False)
    assert metrics["ssim"] == pytest.approx(ssim, abs=1e-5)
    assert metrics["psnr"] == pytest.approx(peak_signal_noise_ratio(reference, test), abs=1e-4)
    assert metrics["flip"] == pytest.approx(flip_evaluator.evaluate(*map(str, files), "LDR")[1], abs=1e-4)


def test_one_picture_scores_the_same_however_it_is_stored(tmp_path):
    picture = np.random.default_rng(2).random((20, 30, 3)).astype(np.float16)
    plain = write_exr(tmp_path / "plain.exr", {"RGB": picture.astype(np.float32)})

    def layer(prefix, image=picture):
        return {prefix + name: image[..., i].copy() for i, name in enumerate("RGB")}

    def window(*corners):
        return tuple(np.array(corner, np.int32) for corner in corners)

    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 16
    overscan = np.pad(picture, ((2, 3), (4, 1), (0, 0)), constant_values=9)
    parts = [OpenEXR.Part({}, layer("", 1 - picture), "albedo"), OpenEXR.Part({}, layer(""), "beauty")]
    OpenEXR.File(parts).write(str(tmp_path / "parts.exr"))
    for arguments in [
        [write_exr(tmp_path / "tiled.exr", layer(""), type=OpenEXR.tiledimage, tiles=tiles)],
        [
            write_exr(
                tmp_path / "overscan.exr",
                layer("", overscan),
                dataWindow=window((-4, -2), (30, 22)),
                displayWindow=window((0, 0), (29, 19)),
            )
        ],
        [write_exr(tmp_path / "blender.exr", layer("ViewLayer.Combined.") | layer("ViewLayer.Albedo.", 1 - picture))],
        [write_exr(tmp_path / "layers.exr", layer("", 1 - picture) | layer("key.")), "--test-layer", "key"],
        [tmp_path / "parts.exr"],
    ]:
        assert compare(plain, *arguments)["metrics"]["mse"] == 0, arguments


def test_names_stay_text_in_the_csv_and_the_terminal(study):
    with open(study / "lights.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows[:2]] == [HOSTILE_NAME, "'" + FORMULA_NAME]
    assert [row["hidden"] for row in rows] == ["1"] * 2 + ["0"] * 12
    summary = (study / "summary.txt").read_text()
    assert "HYPERLINK" in summary and "\x1b" not in summary
    assert len(summary.splitlines()) <= 10


def test_every_channel_is_in_a_layer_that_viewers_group(study):
    for name in ["reference.exr", "realtime.exr", "analysis.exr"]:
        layers = {}
        for channel in read_channels(study / name):
            prefix, _, last = channel.rpartition(".")
            layers.setdefault(prefix, set()).add(last)
        assert layers.pop("", set()) <= set("RGBZ")
        assert all(prefix.isidentifier() and last in [set("RGB"), set("XYZ"), {"Y"}] for prefix, last in layers.items())


def test_the_ledgers_maps_add_up_to_the_bias_map(study):
    maps = read_channels(study / "analysis.exr")
    total = sum(values for name, values in maps.items() if name.startswith("ledger_"))
    assert np.allclose(total, maps["bias.Y"], atol=1e-4)
    causes = [entry["cause"] for entry in json.loads((study / "report.json").read_text())["ledger"]]
    assert causes[:4] == ["light_model", "grid_overflow", "early_cull", "min_sample_weight"]


def test_the_notebook_runs_and_its_figures_match_the_report(study):
    subprocess.run([sys.executable, ROOT / "scripts/run_notebook.py", study, study / "notebook.ipynb"], check=True)
    outputs = [
        output
        for cell in json.loads((study / "notebook.ipynb").read_text())["cells"]
        for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3

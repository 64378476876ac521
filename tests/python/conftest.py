"""Checks of the program's files by other people's readers, metrics and browser."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import OpenEXR
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("LIGHTPROOF_BUILD", "build") / "lightproof"
CASES = ROOT / "tests/python/cases"
HOSTILE_NAME = '</script><img src=x onerror="document.title=1">{{style}}'
FORMULA_NAME = '=HYPERLINK("a","b"),\n\x1b[31m'


def outcome(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)


def lightproof(*arguments):
    result = outcome(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def compare(*arguments):
    return json.loads(lightproof("compare", "--json", *arguments))


def read_channels(path):
    return {
        name: channel.pixels for name, channel in OpenEXR.File(str(path), separate_channels=True).channels().items()
    }


def same_pixels(first, second):
    a, b = read_channels(first), read_channels(second)
    return a.keys() == b.keys() and all((a[name] == b[name]).all() for name in a)


def write_exr(path, channels, **header):
    OpenEXR.File(
        {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage, **header}, dict(channels)
    ).write(str(path))
    return path


def rgb_of(channels, layer=""):
    return np.dstack([channels[layer + name] for name in "RGB"])


def write_rgb(path, pixels, **header):
    """As another renderer would: colours alone, and nothing of Lightproof's in the header."""
    return write_exr(path, {"RGB": np.ascontiguousarray(pixels, np.float32)}, **header)


def report_in(folder):
    return json.loads(Path(folder, "report.json").read_text())


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A room with bright lights behind its wall, two of which have awkward names."""
    folder = tmp_path_factory.mktemp("study")
    hidden = {"type": "point", "position": [-4, 1, 0], "intensity": 900}
    scene = {
        "size": [160, 90],
        "camera": {"position": [1, 2, 5], "look_at": [1, 0, 0]},
        "objects": [
            {"shape": "plane", "scale": 30},
            {"shape": "box", "position": [1, 0.5, 0]},
            {"shape": "box", "position": [-3.2, 0, 0], "scale": [0.1, 30, 30]},
        ],
        "lights": [
            {**hidden, "name": HOSTILE_NAME},
            {**hidden, "name": FORMULA_NAME},
            {
                "type": "sphere",
                "position": [-1, 2, 1],
                "radius": 0.1,
                "intensity": 5,
                "color": [1, 0.7, 0.4],
                "array": {"count": 12, "step": [0.4, 0, 0]},
            },
        ],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    options = [
        "--runs",
        4,
        "--frames",
        8,
        "--target-error",
        0.02,
        "--set",
        "MaxShadingWeight=4",
        "--region",
        "<b>=0,45,160,45",
    ]
    (folder / "summary.txt").write_text(lightproof("study", folder / "scene.json", "-o", folder, *options))
    return folder

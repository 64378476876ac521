#!/usr/bin/env python3
"""Studies each effect in scenes/effects/index.json, and rewrites its picture and its row in docs/megalights.md.

Needs `pip install OpenEXR numpy pillow`.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import OpenEXR
from PIL import Image

ROOT = Path(__file__).parent.parent
HEADING = "| Effect | Truth, effect, remedy | Figure | With the effect | Remedy | With the remedy |\n"


def picture(path: Path, layer: str, ev100: float) -> npt.NDArray[np.uint8]:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    exposed = np.stack([channels[layer + name].pixels for name in "RGB"], axis=-1) * 2**-ev100
    return np.asarray(255 * (exposed / (0.5 + exposed)) ** (1 / 2.2), dtype=np.uint8)


def study(case: dict[str, Any], figure: str, folder: Path) -> tuple[str, list[npt.NDArray[np.uint8]]]:
    """The figure as text, and pictures of the truth and of one run."""
    command = [str(ROOT / "build/lightproof"), "study", str(ROOT / f"scenes/effects/{case['scene']}.json")]
    command += ["-o", str(folder), "--runs", "8", "--frames", "16", "--device", "cpu", "--target-error", "0.01"]
    command += [word for assignment in case.get("set", []) for word in ("--set", assignment)]
    subprocess.run(command, check=True, capture_output=True)
    report = json.loads((folder / "report.json").read_text())
    text = {
        "darkness": f"{round(-report['energy_bias']['value'], 3) + 0:.1%}",
        "noise": f"{report['rel_noise']:.1%}",
        "bias": f"{report['rel_bias']:.1%}",
        "rays": f"{report['per_pixel']['rays']:.2f}",
    }[figure]
    files = (("reference.exr", ""), ("realtime.exr", "single_run."))
    return text, [picture(folder / name, layer, report["ev100"]) for name, layer in files]


def main() -> None:
    rows = [HEADING, "| --- | --- | --- | --- | --- | --- |\n"]
    for entry in json.loads((ROOT / "scenes/effects/index.json").read_text())["effects"]:
        with tempfile.TemporaryDirectory() as folder:
            before, (truth, effect) = study(entry["effect"], entry["figure"], Path(folder))
            after, (_, remedy) = study(entry["remedy"], entry["figure"], Path(folder))
        image = f"images/effects/{entry['name']}.png"
        Image.fromarray(np.hstack([truth, effect, remedy])).save(ROOT / "docs" / image, optimize=True)
        cells = [
            entry["title"],
            f"![{entry['name']}]({image})",
            entry["figure"],
            before,
            entry["remedy"]["says"],
            after,
        ]
        rows.append(f"| {' | '.join(cells)} |\n")
        print(rows[-1], end="", flush=True)
    page = ROOT / "docs/megalights.md"
    head, _, rest = page.read_text().partition(HEADING)
    page.write_text(head + "".join(rows) + "\n" + rest.partition("\n\n")[2])


if __name__ == "__main__":
    main()

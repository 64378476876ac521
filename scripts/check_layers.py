#!/usr/bin/env python3
"""Fails if a source file includes what its layer may not. docs/architecture.md describes the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A layer may use those that it lists, and whatever they may use. It comes after them all, so there can be no cycle.
LAYERS: dict[str, list[str]] = {
    "lightproof": [],
    "platform/compiler.h": [],
    "core": ["lightproof", "platform/compiler.h"],
    "platform": ["core"],
    "scene": ["core"],
    "shading": ["scene"],
    "io": ["shading", "platform"],
    "tables": ["shading"],
    "device": ["scene", "platform"],
    "transport": ["shading", "device"],
    "reference": ["transport"],
    "realtime": ["transport"],
    "realtime/stages": ["realtime"],
    "realtime/stages/shadow_maps": ["realtime/stages"],
    "realtime/stages/volume": ["realtime/stages"],
    "realtime/stages/clustered": ["realtime/stages/shadow_maps"],
    "realtime/stages/direct": ["realtime/stages/shadow_maps", "realtime/stages/volume"],
    "analysis": ["reference", "realtime", "io"],
    "calibration": ["analysis"],
    "report": ["calibration"],
    "api": ["report"],
    "cli": ["lightproof"],
}
for method in sorted((ROOT / "src/realtime/methods").iterdir()):
    LAYERS[f"realtime/methods/{method.name}"] = ["realtime/stages/direct", "realtime/stages/clustered"]

SYSTEM_CODE = re.compile(
    r"#include <(sys/.*|unistd|fcntl|malloc|dlfcn|pthread|sched|\w*intrin)\.h>|__builtin_|__attribute__|gnu::|/proc/"
)


def layer_of(path: str) -> str:
    return max((name for name in LAYERS if f"{path}/".startswith(f"{name}/")), key=len, default="")


def usable_layers() -> dict[str, set[str]]:
    usable: dict[str, set[str]] = {}
    for name, below in LAYERS.items():
        usable[name] = {name}.union(*(usable[lower] for lower in below))
    return usable


def faults_in(path: str, text: str) -> Iterator[str]:
    """`path` is the file's name as an #include would give it."""
    layer = layer_of(path)
    usable = usable_layers().get(layer, set())
    for name in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
        # The command's own headers are beside it.
        if layer_of(name) not in usable and not (layer == "cli" and "/" not in name):
            yield f"{path}: {layer or 'a folder that is no layer'} may not include {name}"
    if layer == "lightproof":
        yield from (f"{path}: a public header names {name}" for name in re.findall(r"#include <(.*[./].*)>", text))
    if not layer.startswith("platform") and (found := SYSTEM_CODE.search(text)):
        yield f"{path}: {found[0]} belongs in src/platform"
    if layer != "cli" and (found := re.search(r'"[^"\n]*[ `(]--[a-z]{2}|"--[a-z]{2}', text)):
        yield f"{path}: the library speaks of a flag in {found[0]}"


def main() -> None:
    faults = [
        fault
        for top in (ROOT / "src", ROOT / "include")
        for file in sorted(top.rglob("*"))
        if file.suffix in (".h", ".cpp", ".cu", ".cuh")
        for fault in faults_in(file.relative_to(top).as_posix(), file.read_text(encoding="utf-8"))
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()

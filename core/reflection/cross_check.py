#!/usr/bin/env python3
"""Compares `spvlegal --reflect` with `spirv-cross --reflect` on every output of the corpus.

Sets, bindings, kinds, counts, offsets, strides and locations must agree for each entry point.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Json = dict[str, Any]
# For each member: offset, outermost array stride, matrix stride, and the layout of a nested struct.
Layout = list[tuple[int | None, int | None, int | None, "Layout | None"]]

# spirv-cross's lists, and the kinds of descriptor that each may hold.
KINDS = {
    "acceleration_structures": ["acceleration_structure"],
    "images": ["storage_image", "storage_texel_buffer"],
    "separate_images": ["sampled_image", "uniform_texel_buffer", "combined_image_sampler"],
    "separate_samplers": ["sampler", "combined_image_sampler"],
    "ssbos": ["storage_buffer"],
    "subpass_inputs": ["input_attachment"],
    "textures": ["combined_image_sampler", "uniform_texel_buffer"],
    "ubos": ["uniform_buffer"],
}


def our_layout(ours: Json, struct: int) -> Layout:
    layout: Layout = []
    for member in ours["structs"][struct]["members"]:
        kind = member["type"]
        nested = our_layout(ours, kind["struct"]) if "struct" in kind else None
        layout.append(
            (member.get("offset"), kind.get("array", [{}])[0].get("stride"), kind.get("matrix_stride"), nested)
        )
    return layout


def their_layout(theirs: Json, struct: str) -> Layout:
    layout: Layout = []
    for member in theirs["types"][struct]["members"]:
        is_struct = member["type"] in theirs["types"] and not member.get("physical_pointer")
        nested = their_layout(theirs, member["type"]) if is_struct else None
        stride = member.get("array_stride") if "array" in member else None
        layout.append((member.get("offset"), stride, member.get("matrix_stride"), nested))
    return layout


def their_count(resource: Json) -> int | None:
    """None if a specialization constant gives it: spirv-cross then prints that constant's id."""
    is_literal = resource.get("array_size_is_literal", [True])[-1]
    return int(resource.get("array", [1])[-1]) if is_literal else None


def compare_descriptors(ours: Json, entry: Json, theirs: Json, counts: Counter[str]) -> Iterator[str]:
    resources: dict[tuple[int, int], list[tuple[str, Json]]] = {}
    for group in KINDS:
        for resource in theirs.get(group, []):
            resources.setdefault((resource["set"], resource["binding"]), []).append((group, resource))
    arguments = {(each["set"], each["binding"]) for each in entry["kernel_arguments"] if "binding" in each}
    for descriptor in entry["descriptors"]:
        place = (descriptor["set"], descriptor["binding"])
        views = resources.pop(place, [])
        if not views and place in arguments and descriptor["access"] == "none":
            continue  # The module declares nothing for an argument that the kernel does not use.
        counts["descriptors"] += 1
        if not views or any(descriptor["kind"] not in KINDS[group] for group, _ in views):
            yield f"{place} is a {descriptor['kind']}, against {[group for group, _ in views]}"
            continue
        lengths = [their_count(view) for _, view in views]
        if descriptor["count"] not in lengths and None not in lengths:
            yield f"{place} has count {descriptor['count']}, against {lengths}"
        if "struct" in descriptor:
            layouts = [their_layout(theirs, view["type"]) for _, view in views]
            if our_layout(ours, descriptor["struct"]) not in layouts:
                yield f"{place} has layout {our_layout(ours, descriptor['struct'])}, against {layouts}"
    for place in resources:
        yield f"{place} is missing"


def compare_entry(ours: Json, entry: Json, theirs: Json, counts: Counter[str]) -> Iterator[str]:
    yield from compare_descriptors(ours, entry, theirs, counts)
    push = entry.get("push_constants", {})
    our_blocks = [our_layout(ours, push["struct"])] if "struct" in push else []
    their_blocks = [their_layout(theirs, block["type"]) for block in theirs.get("push_constants", [])]
    counts["push-constant blocks"] += len(our_blocks)
    if our_blocks != their_blocks:
        yield f"push constants are {our_blocks}, against {their_blocks}"
    for side in ("inputs", "outputs"):
        our_locations, their_locations = (
            sorted(variable["location"] for variable in owner.get(side, []) if "location" in variable)
            for owner in (entry, theirs)
        )
        counts["locations"] += len(our_locations)
        if our_locations != their_locations:
            yield f"{side} are at {our_locations}, against {their_locations}"


def corpus_inputs() -> Iterator[tuple[list[Path], list[str]]]:
    """The files and flags of each run that must succeed."""
    for path in sorted(ROOT.glob("testdata/corpus/*/*/case.json")):
        case = json.loads(path.read_text())
        if case["expect"] == "error" or case.get("may_refuse"):
            continue
        flags = ["--target-env", case.get("target_env", "vulkan1.2"), *case.get("args", [])]
        if case.get("scalar_layout"):
            flags.append("--scalar-block-layout")
        libraries = [ROOT / "testdata/corpus/libraries" / name for name in case.get("libraries", [])]
        if "link" in case:
            yield [*(path.parent / name for name in case["link"]), *libraries], flags
        else:
            yield from (([module, *libraries], flags) for module in sorted(path.parent.glob("*.spv")))


def check(tool: Path, inputs: list[Path], flags: list[str], module: Path, counts: Counter[str]) -> None:
    name = inputs[0].relative_to(ROOT)
    if "--reflect" in flags:
        position = flags.index("--reflect")
        flags = flags[:position] + flags[position + 2 :]
    ours = json.loads(subprocess.check_output([tool, *inputs, *flags, "-o", module, "--reflect", "-"]))
    faults = []
    for entry in ours["entry_points"]:
        alone = module
        if len(ours["entry_points"]) > 1:  # spirv-cross reflects only the first.
            alone = module.with_name("alone.spv")
            subprocess.run([tool, module, *flags, "--entry", entry["name"], "-o", alone], check=True)
        run = subprocess.run(["spirv-cross", alone, "--reflect"], capture_output=True)
        if run.returncode != 0:
            print(f"{name}: {run.stderr.decode(errors='replace').strip()}")
            counts["modules that spirv-cross cannot read"] += 1
            return
        faults += [f"{entry['name']}: {fault}" for fault in compare_entry(ours, entry, json.loads(run.stdout), counts)]
    for fault in faults:
        print(f"{name}: {fault}")
    counts["modules that differ" if faults else "modules that agree"] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=ROOT / "bazel-bin/cli/spvlegal")
    tool = parser.parse_args().tool
    counts = Counter({"modules that agree": 0, "modules that differ": 0, "modules that spirv-cross cannot read": 0})
    with tempfile.TemporaryDirectory() as scratch:
        for inputs, flags in corpus_inputs():
            check(tool, inputs, flags, Path(scratch) / "out.spv", counts)
    for what, count in counts.items():
        print(f"{count:5} {what}")
    return 0 if counts["modules that agree"] and not counts["modules that differ"] else 1


if __name__ == "__main__":
    sys.exit(main())

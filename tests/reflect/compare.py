#!/usr/bin/env python3
"""Compare `spry reflect --json` with `spirv-cross --reflect` on the modules below some folders.

    tests/reflect/compare.py SPRY FOLDER...

Both reports are turned into facts of one form, and any difference fails.
"""
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

Json = dict[str, Any]
Fact = tuple[Any, ...]

STAGES = {"vertex": "vert", "tessellation_control": "tesc", "tessellation_evaluation": "tese",
          "geometry": "geom", "fragment": "frag", "compute": "comp", "raygen": "rgen",
          "intersection": "rint", "any_hit": "rahit", "closest_hit": "rchit", "miss": "rmiss",
          "callable": "rcall"}
# The peer's list, the descriptor type, and the type if the image is a buffer.
LISTS = [("ubos", "uniform_buffer", ""), ("ssbos", "storage_buffer", ""),
         ("textures", "combined_image_sampler", "uniform_texel_buffer"),
         ("separate_images", "sampled_image", "uniform_texel_buffer"),
         ("images", "storage_image", "storage_texel_buffer"), ("separate_samplers", "sampler", ""),
         ("subpass_inputs", "input_attachment", ""),
         ("acceleration_structures", "acceleration_structure", "")]
GLSL = {"f32": ("float", ""), "f64": ("double", "d"), "f16": ("float16_t", "f16"),
        "i32": ("int", "i"), "u32": ("uint", "u"), "bool": ("bool", "b"),
        **{f"{sign}{width}": (f"{word}{width}_t", f"{sign}{width}")
           for sign, word in [("i", "int"), ("u", "uint")] for width in (8, 16, 64)}}
SPECIALIZED = "specialized"


def glsl_name(name: str) -> str:
    scalar, *sizes = name.split("x")
    if len(sizes) == 2:
        return f"{GLSL[scalar][1]}mat{sizes[1]}" + ("" if sizes[0] == sizes[1] else f"x{sizes[0]}")
    return f"{GLSL[scalar][1]}vec{sizes[0]}" if sizes else GLSL[scalar][0]


def glsl_format(name: str) -> str:
    special = {"B10G11R11_UFLOAT_PACK32": "r11f_g11f_b10f", "A2B10G10R10_UNORM_PACK32": "rgb10_a2",
               "A2B10G10R10_UINT_PACK32": "rgb10_a2ui"}
    name = name.removeprefix("VK_FORMAT_")
    if name in special or not name:
        return special.get(name, "")
    channels, kind = name.split("_")
    ending = {"UNORM": "", "SNORM": "_snorm", "UINT": "ui", "SINT": "i", "SFLOAT": "f"}[kind]
    return re.sub(r"\d", "", channels).lower() + re.split(r"\D", channels)[1] + ending


def image_shape(image: Json) -> str:
    dim = {"Rect": "2DRect", "SubpassData": ""}.get(image["dim"], image["dim"])
    ending = "MS" * image["multisampled"] + "Array" * image["arrayed"]
    return f"{GLSL[image['texel_type']][1]}:{dim}{ending}"


def our_members(types: list[Json], index: int, path: Fact, seen: set[int]) -> Iterator[Fact]:
    for number, member in enumerate(types[index]["members"]):
        inner, lengths = member["type_index"], []
        while types[inner]["kind"].endswith("array"):
            array = types[inner]
            lengths.append(SPECIALIZED if "length_specializable" in array
                           else array.get("length", 0))
            inner = array["element"]
        kind = types[inner]["kind"]
        yield (*path, number, member["name"] or f"_m{number}", member["offset"], tuple(lengths),
               kind if kind in ("struct", "pointer") else glsl_name(types[inner]["name"]),
               member.get("array_stride"), member.get("matrix_stride"), "row_major" in member)
        inner = types[inner]["element"] if kind == "pointer" else inner
        if types[inner]["kind"] == "struct" and inner not in seen:
            yield from our_members(types, inner, (*path, number), seen | {inner})


def our_facts(report: Json) -> Iterator[Fact]:
    types = report["types"]
    for entry in report["entry_points"]:
        yield "entry", entry["name"], STAGES.get(entry["stage"], "???")
        if entry["stage"] == "compute":
            ids = entry.get("local_size_spec_ids", [None] * 3)
            yield "local size", *(size if id is None else f"id {id}"
                                  for size, id in zip(entry["local_size"], ids))
    for side in "inputs", "outputs":
        blocks = set()
        for each in report["entry_points"][0][side]:
            if "block_index" in each:
                # The peer lists a block as a whole, at the location of its first member.
                block = each["block_index"], each["name"].rpartition(".")[0]
                if block not in blocks:
                    yield side, each["location"], 0, types[block[0]]["name"], "struct"
                blocks.add(block)
            elif "location" in each:
                kind = each["type"].split("[")[0]
                yield (side, each["location"], each.get("index", 0), each["name"],
                       glsl_name(kind) if kind.split("x")[0] in GLSL else "struct")
    for each in report["bindings"]:
        place = each["set"], each["binding"], each["type"].removesuffix("_nv")
        yield "binding", *place, SPECIALIZED if "count_specializable" in each else each["count"]
        if "image" in each:
            image = each["image"]
            yield ("image", *place, each["name"], image_shape(image),
                   glsl_format(image.get("format", "")), image.get("input_attachment"))
        if "size" in each:
            yield "size", *place, each["size"]
            yield from our_members(types, each["type_index"], ("member", *place),
                                   {each["type_index"]})
    for each in report["push_constants"]:
        yield from our_members(types, each["type_index"], ("member", "push"), {each["type_index"]})
    for each in report["specialization_constants"]:
        value = json.loads(each["default"])
        yield "constant", each["id"], glsl_name(each["type"]), f"{value:.6g}"


def peer_lengths(item: Json) -> tuple[Any, ...]:
    pairs = zip(item.get("array", []), item.get("array_size_is_literal", []))
    return tuple(length if literal else SPECIALIZED for length, literal in pairs)[::-1]


def peer_members(types: Json, key: str, path: Fact, seen: set[str]) -> Iterator[Fact]:
    for number, member in enumerate(types[key]["members"]):
        inner = member["type"]
        kind = "pointer" if "physical_pointer" in member else "struct" if inner in types else inner
        yield (*path, number, member["name"], member.get("offset"), peer_lengths(member), kind,
               member.get("array_stride"), member.get("matrix_stride"), "row_major" in member)
        if inner in types and inner not in seen and "members" in types[inner]:
            yield from peer_members(types, inner, (*path, number), seen | {inner})


def peer_facts(report: Json) -> Iterator[Fact]:
    types = report.get("types", {})
    for entry in report["entryPoints"]:
        yield "entry", entry["name"], entry["mode"]
        if "workgroup_size" in entry:
            pairs = zip(entry["workgroup_size"], entry["workgroup_size_is_spec_constant_id"])
            yield "local size", *(f"id {size}" if is_id else size for size, is_id in pairs)
    for side in "inputs", "outputs":
        for each in report.get(side, []):
            yield (side, each.get("location"), each.get("index", 0), each["name"],
                   "struct" if each["type"] in types else each["type"])
    for key, plain, if_buffer in LISTS:
        for each in report.get(key, []):
            place = (each.get("set", 0), each.get("binding", 0),
                     if_buffer if each["type"].endswith("Buffer") else plain)
            count: Any = 1
            for length in peer_lengths(each):
                count = SPECIALIZED if SPECIALIZED in (count, length) else count * length
            yield "binding", *place, count
            shape = re.fullmatch(r"(.*?)(?:sampler|texture|image|subpassInput)(.*?)(?:Shadow)?",
                                 each["type"])
            if shape and key != "separate_samplers":
                yield ("image", *place, each["name"], f"{shape[1]}:{shape[2]}",
                       each.get("format", ""), each.get("input_attachment_index"))
            if "block_size" in each:
                yield "size", *place, each["block_size"]
                yield from peer_members(types, each["type"], ("member", *place), {each["type"]})
    for each in report.get("push_constants", []):
        yield from peer_members(types, each["type"], ("member", "push"), {each["type"]})
    for each in report.get("specialization_constants", []):
        yield "constant", each["id"], each["type"], f"{each['default_value']:.6g}"


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    spry, *folders = sys.argv[1:]
    if not shutil.which("spirv-cross") or not all(map(os.path.isdir, folders)):
        print("spirv-cross or a folder is missing; see tools/setup and tools/corpus")
        return 1 if "CI" in os.environ else 77
    run = subprocess.run([spry, "reflect", "--json", "--skip-validation", *folders],
                         stdout=subprocess.PIPE, check=False)
    reports = {Path(report["file"]): report for report in json.loads(run.stdout)}
    tally: Counter[str] = Counter()
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.spv")):
        peer = subprocess.run(["spirv-cross", path, "--reflect"], capture_output=True, timeout=60,
                              check=False)
        if peer.returncode or path not in reports:
            tally["the peer cannot read" if peer.returncode else "DIFFERENT"] += 1
            continue
        ours = Counter(our_facts(reports[path]))
        theirs = Counter(peer_facts(json.loads(peer.stdout)))
        if ours != theirs:
            print(path, "\n  only spry:", *ours - theirs, "\n  only the peer:", *theirs - ours)
        tally["the same" if ours == theirs else "DIFFERENT"] += 1
    for outcome, count in sorted(tally.items()):
        print(f"{count:6} {outcome}")
    return int(tally["DIFFERENT"] > 0 or tally["the same"] == 0)


if __name__ == "__main__":
    sys.exit(main())

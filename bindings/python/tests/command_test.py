"""The functions beside the installed command."""
import dataclasses
import json
import re
import subprocess
import sysconfig
import tempfile
import unittest
from importlib import metadata
from pathlib import Path
from typing import Any

import spry
from shaders import DIFFERENT, INVALID, MODULE, ROOT, changed, example

COMMAND = Path(sysconfig.get_path("scripts")) / "spry"


def command(arguments: str, *modules: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for number, module in enumerate(modules):
            Path(folder, str(number)).write_bytes(module)
        return subprocess.run([COMMAND, *arguments.split(), *map(str, range(len(modules)))],
                              cwd=folder, capture_output=True).stdout


class Command(unittest.TestCase):
    def test_versions_agree(self) -> None:
        self.assertEqual(spry.__version__, metadata.version("spry"))
        self.assertIn(spry.__version__, command("--version").decode())

    def test_modules_have_the_same_bytes(self) -> None:
        texels = example("shaders/convert_texels.spvasm")
        for flags, result in [
            ("opt", spry.optimize(texels)),
            ("opt -Os --strip-debug", spry.optimize(texels, ["-Os", "--strip-debug"])),
            ("opt --ccp", spry.optimize(texels, iter(["--ccp"]))),
            ("opt --fuel 3", spry.optimize(texels, fuel=3, fast_math=False, target_env=None)),
            ("opt --skip-pass inline --skip-pass sink",
             spry.optimize(texels, skip_pass=("inline", "sink"))),
            ("opt --set-spec-const-default-value 0:1 --freeze-spec-const",
             spry.optimize(texels, ["--freeze-spec-const"], set_spec_const_default_value="0:1")),
            ("specialize --set 0=3 --set kPremultiply=false",
             spry.specialize(texels, {0: 3, "kPremultiply": False})),
            ("specialize --level prune --keep-unset --set 0=3",
             spry.specialize(texels, set={0: "0x3"}, level="prune", keep_unset=True)),
        ]:
            with self.subTest(flags):
                self.assertEqual(result, command(f"{flags} -o -", texels))
        self.assertEqual(spry.specialize(MODULE, {1: 1e-7}, known={"push": 0.1}),
                         command("specialize --set 1=1e-7 --known push=0.1 -o -", MODULE))
        parts = example("link/main.spil"), example("link/tonemap.spil")
        self.assertEqual(spry.link(parts), command("link -o -", *parts))
        self.assertEqual(spry.link({"a": parts[1]}, create_library=True),
                         command("link --create-library -o -", parts[1]))

    def test_texts_are_the_same(self) -> None:
        self.assertEqual(spry.disassemble(MODULE, raw_id=True, no_header=True),
                         command("dis --raw-id --no-header", MODULE).decode())
        self.assertEqual("--- 0\n+++ 1\n" + spry.diff(MODULE, DIFFERENT, context=1).text,
                         command("diff --context 1", MODULE, DIFFERENT).decode())
        self.assertEqual(spry.reflect(MODULE).json, command("reflect --json", MODULE).decode())
        report = spry.verify(MODULE, MODULE, runs=2, workgroups=(2, 1), set={0: 1},
                             data={"push": "f32:1"}, size={"binding.0.0": 4096}).report
        self.assertEqual(report, command("verify --runs 2 --workgroups 2,1 --set 0=1 --data "
                                         "push=f32:1 --size binding.0.0=4096",
                                         MODULE, MODULE).decode())

    def test_faults_are_the_same(self) -> None:
        expected, = json.loads(command("val --json", INVALID))[0]["errors"]
        fault, = spry.validate(INVALID).errors
        self.assertEqual(expected, {key: getattr(fault, key) for key in expected})

    def test_the_validators_keywords_apply_to_the_input(self) -> None:
        scalar = changed('f32 "bias" Offset(0)', 'f32 "bias" Offset(0), <2 x f32> Offset(4)')
        self.assertRaises(spry.ValidationError, spry.optimize, scalar, target_env="vulkan1.0")
        self.assertEqual(spry.optimize(scalar, target_env="vulkan1.0", scalar_block_layout=True),
                         command("opt --target-env vulkan1.0 --scalar-block-layout -o -", scalar))

    def test_keywords_are_in_the_commands_help(self) -> None:
        functions: dict[str, Any] = {
            "opt": spry.optimize, "specialize": spry.specialize, "val": spry.validate,
            "as": spry.assemble, "dis": spry.disassemble, "reflect": spry.reflect,
            "link": spry.link, "diff": spry.diff, "verify": spry.verify}
        for name, function in functions.items():
            flags = re.findall(r"--([\w-]+)", command(f"{name} --help").decode())
            listed = re.findall(r"^    (\w+) \(", function.__doc__, re.MULTILINE)
            self.assertTrue(listed)
            self.assertLessEqual({each.rstrip("_").replace("_", "-") for each in listed}, {*flags})


class Mirrors(unittest.TestCase):
    """What the package repeats of the library."""

    def test_enums_have_all_values(self) -> None:
        for enum, header in (spry.ErrorCode, "result.hpp"), (spry.Verdict, "verify.hpp"):
            source = re.sub("//.*", "", (ROOT / "include/spry" / header).read_text())
            body, = re.findall(rf"enum class {enum.__name__} [^{{]*{{([^}}]*)", source)
            self.assertEqual([*enumerate(re.findall(r"\w+", body.upper()))],
                             [(each.value, each.name) for each in enum])

    def test_every_key_of_the_json_is_a_field(self) -> None:
        source = (ROOT / "src/reflect/json.cpp").read_text()
        keys = set(re.findall(r'\b(?:text|word|number|flag|open|list)\("(\w+)"', source))
        for size in re.findall(r'\bsize\("(\w+)"', source):
            keys |= {size, f"{size}_specializable", f"{size}_spec_id"}
        classes = [each for each in vars(spry).values() if dataclasses.is_dataclass(each)]
        fields = {field.name for each in classes for field in dataclasses.fields(each)}
        self.assertEqual(keys - fields, {"version", "file"})

    def test_a_reflection_has_the_values_of_its_json(self) -> None:
        def compare(made: object, expected: object) -> None:
            if isinstance(expected, dict):
                for key in expected.keys() - {"version"}:
                    compare(getattr(made, key), expected[key])
            elif isinstance(expected, list):
                assert isinstance(made, tuple)
                for pair in zip(made, expected, strict=True):
                    compare(*pair)
            else:
                self.assertEqual(made, expected)

        for path in sorted(ROOT.glob("examples/shaders/*.spvasm")):
            reflection = spry.reflect(spry.assemble(path.read_text()))
            compare(reflection, json.loads(reflection.json))

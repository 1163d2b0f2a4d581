"""Arguments, results, errors and threads."""
import array
import copy
import dataclasses
import pickle
import sys
import threading
import unittest
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
import spry
from shaders import DIFFERENT, FRAGMENT, INVALID, MODULE, TEXT, changed, example

ON_ONE_MODULE: list[Callable[[Any], object]] = [
    spry.optimize, spry.specialize, spry.disassemble, spry.reflect, lambda each: spry.link([each]),
    lambda each: spry.diff(MODULE, each), lambda each: spry.verify(MODULE, each, runs=1)]


class Buffers(unittest.TestCase):
    def test_any_buffer_is_a_module(self) -> None:
        words = numpy.frombuffer(MODULE, numpy.uint32)
        buffers = [bytearray(MODULE), memoryview(b"x" + MODULE)[1:], array.array("I", MODULE),
                   memoryview(MODULE[::-1])[::-1], words, words.repeat(2)[::2], words[None]]
        for function in *ON_ONE_MODULE, spry.validate:
            for buffer in buffers:
                self.assertEqual(function(buffer), function(MODULE))

    def test_the_byte_order_stays(self) -> None:
        def swap(module: bytes) -> bytes:
            return numpy.frombuffer(module, numpy.uint32).byteswap().tobytes()

        self.assertEqual(spry.optimize(swap(MODULE)), swap(spry.optimize(MODULE)))

    def test_a_text_may_have_any_encoding(self) -> None:
        windows = "\ufeff" + TEXT.replace("\n", "\r\n")
        self.assertEqual(spry.assemble(windows), MODULE)
        for encoding in "utf-8", "utf-16-le", "utf-16-be":
            self.assertEqual(spry.assemble(windows.encode(encoding)), MODULE)

    def test_damage_is_an_error(self) -> None:
        for damaged in b"", b"text", MODULE + b"x", MODULE[:-1], MODULE[:24]:
            self.assertFalse(spry.validate(damaged))
            for function in ON_ONE_MODULE:
                self.assertRaises(spry.Error, function, damaged)
        with self.assertRaisesRegex(spry.Error, r"^after: word \d+: .*multiple of 4") as caught:
            spry.diff(MODULE, MODULE + b"x")
        error = caught.exception
        self.assertEqual((error.code, error.input, error.word_offset, error.line),
                         (spry.ErrorCode.MALFORMED, "after", len(MODULE) // 4, None))
        with self.assertRaisesRegex(spry.Error, "^noise.spv: "):
            spry.link({"main.spv": MODULE, "noise.spv": b"x"})

    def test_other_things_are_no_module(self) -> None:
        for function in ON_ONE_MODULE:
            for wrong in "shader.spv", Path("shader.spv"), None, 8, [0x07230203]:
                self.assertRaisesRegex(TypeError, "expected bytes", function, wrong)
        with self.assertRaisesRegex(TypeError, "list of modules"):
            spry.link(MODULE)  # type: ignore[arg-type]


class Keywords(unittest.TestCase):
    def test_an_unknown_keyword_gets_a_hint(self) -> None:
        with self.assertRaisesRegex(TypeError, "did you mean 'target_env'"):
            spry.validate(MODULE, targetenv="vulkan1.0")  # type: ignore[call-arg]
        with self.assertRaisesRegex(TypeError, "put '--strip-debug' in 'passes'"):
            spry.optimize(MODULE, strip_debug=True)  # type: ignore[call-arg]
        with self.assertRaisesRegex(TypeError, "'lenient'"):  # False could not turn it off
            spry.Specializer(MODULE, lenient=False)  # type: ignore[call-arg]

    def test_a_wrong_type_is_refused(self) -> None:
        with self.assertRaisesRegex(TypeError, "'fast_math' must be bool, not 'no'"):
            spry.optimize(MODULE, fast_math="no")  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "'fuel' must be int, not 1.5"):
            spry.optimize(MODULE, fuel=1.5)  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "'fuel' must be int, not True"):
            spry.optimize(MODULE, fuel=True)
        with self.assertRaisesRegex(TypeError, "'target_env' must be str"):
            spry.optimize(MODULE, target_env=1.2)  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "'passes' must be a list"):
            spry.optimize(MODULE, "-Os")
        with self.assertRaisesRegex(TypeError, "'set' must be a mapping"):
            spry.specialize(MODULE, ["0=1"])  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "in 'set': expected a number"):
            spry.specialize(MODULE, {0: None})  # type: ignore[dict-item]

    def test_a_wrong_value_is_refused(self) -> None:
        with self.assertRaisesRegex(spry.ArgumentError, "the choices are prune and full"):
            spry.specialize(MODULE, level="half")  # type: ignore[arg-type]
        with self.assertRaisesRegex(ValueError, "--fuel takes a number"):
            spry.optimize(MODULE, fuel=-1)
        with self.assertRaisesRegex(ValueError, "did you mean --inline"):
            spry.optimize(MODULE, ["--inlime"])
        shader = spry.Specializer(MODULE)
        wrong: list[dict[Any, Any]] = [{7: 1}, {"kCuont": 1}, {0: -1}, {0: 1 << 32}, {0: 1.5},
                                       {1: 1e39}, {2: 2}, {0: [1, 2]}]
        for values in wrong:
            self.assertRaises(spry.ArgumentError, shader.specialize, values)
        self.assertRaises(spry.ArgumentError, shader.specialize, known={"push+4": 1})

    def test_no_passes_optimize_nothing(self) -> None:
        self.assertIn("%v = OpVariable", spry.disassemble(spry.optimize(MODULE, [])))
        self.assertNotIn("%v = OpVariable", spry.disassemble(spry.optimize(MODULE)))

    def test_live_inputs_reach_the_caller(self) -> None:
        module, passes = spry.assemble(FRAGMENT), ["--analyze-live-input"]
        self.assertRaisesRegex(TypeError, "on_live_inputs", spry.optimize, module, passes)
        found: list[str] = []
        for _ in range(2):
            spry.optimize(module, passes, on_live_inputs=found.append)
        self.assertEqual(found, 2 * ["2,PointSize,ClipDistance,CullDistance"])

    def test_verify_takes_the_values_of_specialize(self) -> None:
        for scale in -0.0, 1e-7, float("-inf"), float("nan"):
            values = {"kCount": 3, 1: scale, "kNegate": True}
            variant = spry.specialize(MODULE, values)
            self.assertTrue(spry.verify(MODULE, variant, set=values))
        self.assertFalse(spry.verify(MODULE, variant, set={**values, "kCount": 2}))

    def test_values_are_any_numbers(self) -> None:
        shader = spry.Specializer(MODULE, level="prune")
        numbers: dict[Any, Any] = {numpy.int64(0): numpy.uint8(3), 1: numpy.float32(5),
                                   2: numpy.True_}
        self.assertEqual(shader.specialize(numbers), shader.specialize({0: 3, 1: 5, 2: True}))
        for value in 0.1, -1e-45, 3e38, float("inf"), float("-inf"), float("nan"):
            self.assertIn(numpy.float32(value).tobytes(), shader.specialize({"kScale": value}))
            self.assertIn(numpy.float32(value).tobytes(), shader.specialize(known={"push": value}))


class Errors(unittest.TestCase):
    def test_the_input_is_validated_unless_that_is_skipped(self) -> None:
        functions: list[Callable[..., object]] = [
            spry.optimize, spry.specialize, spry.Specializer, spry.reflect,
            lambda each, **options: spry.verify(MODULE, each, runs=1, **options)]
        for function in functions:
            with self.assertRaises(spry.ValidationError) as caught:
                function(INVALID)
            error, fault = caught.exception, spry.validate(INVALID).errors[0]
            self.assertEqual(error.problems, (fault,))
            self.assertEqual((error.message, error.word_offset), (fault.message, fault.word_offset))
            function(INVALID, skip_validation=True)
        self.assertEqual(error.input, "after")

    def test_a_text_has_its_mistakes(self) -> None:
        with self.assertRaisesRegex(spry.AssemblyError, "a.spvasm:2:3") as caught:
            spry.assemble("OpNop\n  OpWrong\nOpCapability Wrong\n", file_name="a.spvasm")
        error = caught.exception
        self.assertEqual((error.line, error.column, error.word_offset), (2, 3, None))
        self.assertEqual([(each.line, each.column) for each in error.problems], [(2, 3), (3, 14)])

    def test_a_tolerated_fault_is_a_warning_for_the_caller(self) -> None:
        module = changed("OpSource GLSL, 450", 'OpSourceContinued "nothing"')
        self.assertTrue(spry.validate(module).errors[0].strict)
        for function in spry.optimize, spry.specialize:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                function(module)
                function(MODULE)
            self.assertEqual([(each.category, each.filename) for each in caught],
                             [(spry.SpryWarning, __file__)])

    def test_a_pass_warns_at_each_call(self) -> None:
        for _ in range(2):
            with self.assertWarnsRegex(spry.SpryWarning, "--loop-peeling does nothing"):
                spry.optimize(MODULE, ["--loop-peeling"])

    def test_verify_names_a_module_that_it_cannot_read(self) -> None:
        for name, pair in ("before", (MODULE[:24], MODULE)), ("after", (MODULE, MODULE[:24])):
            with self.assertRaises(spry.Error) as caught:
                spry.verify(*pair, skip_validation=True)
            self.assertEqual(caught.exception.input, name)

    def test_they_survive_pickling(self) -> None:
        failing: list[Callable[[], object]] = [
            lambda: spry.optimize(INVALID), lambda: spry.assemble("OpWrong"),
            lambda: spry.optimize(MODULE, fuel=-1), lambda: spry.diff(b"x", MODULE)]
        for function in failing:
            with self.assertRaises(spry.Error) as caught:
                function()
            error, twin = caught.exception, pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((type(twin), str(twin), vars(twin)),
                             (type(error), str(error), vars(error)))


class Results(unittest.TestCase):
    def test_truth(self) -> None:
        self.assertTrue(spry.validate(MODULE) and spry.diff(MODULE, DIFFERENT))
        self.assertFalse(spry.validate(INVALID) or spry.diff(MODULE, MODULE))
        for after, limit, verdict in [(MODULE, None, spry.Verdict.SAME),
                                      (DIFFERENT, None, spry.Verdict.DIFFERENT),
                                      (MODULE, 1, spry.Verdict.UNDECIDED)]:
            found = spry.verify(MODULE, after, step_limit=limit)
            self.assertEqual((found.verdict, bool(found), found.run_flags is not None),
                             (verdict, verdict is spry.Verdict.SAME, after is DIFFERENT))

    def test_they_are_plain(self) -> None:
        for result in (spry.validate(INVALID), spry.diff(MODULE, DIFFERENT), spry.reflect(MODULE),
                       spry.verify(MODULE, DIFFERENT)):
            self.assertEqual(pickle.loads(pickle.dumps(result)), result)
            self.assertEqual(hash(copy.deepcopy(result)), hash(result))
            self.assertRegex(repr(result), rf"^{type(result).__name__}\(\w+=")
        self.assertEqual(dataclasses.asdict(spry.reflect(MODULE))["bindings"][0]["name"], "data")
        self.assertFalse(hasattr(spry.reflect(MODULE), "binding"))

    def test_a_specializer_survives_pickling(self) -> None:
        shader = spry.Specializer(MODULE, level="prune")
        self.assertEqual(pickle.loads(pickle.dumps(shader)).specialize({0: 9}),
                         shader.specialize({0: 9}))
        self.assertEqual(shader.constants, spry.reflect(MODULE).specialization_constants)

    def test_strings_need_not_be_utf8(self) -> None:
        module = MODULE.replace(b"kCount", b"kC\xffunt").replace(b"main", b"m\xffin")
        for readable in False, True:
            text = spry.disassemble(module, readable=readable)
            self.assertEqual(spry.assemble(text).count(b"\xffunt"), 1)
        shader = spry.Specializer(module, skip_validation=True)
        self.assertEqual(shader.specialize({shader.constants[0].name: 9}),
                         shader.specialize({0: 9}))
        self.assertIn(b"m\xffin", spry.optimize(module, entry_point="m\udcffin"))
        self.assertEqual(spry.reflect(module).entry_points[0].name, "m\ufffdin")
        with self.assertRaisesRegex(spry.ArgumentError, r"kC\\xffunt"):
            shader.specialize({7: 1})
        self.assertIn("m\\xffin", spry.diff(MODULE, module).text)


class Threads(unittest.TestCase):
    def test_they_get_the_same_results(self) -> None:
        texels = example("shaders/convert_texels.spvasm")
        shader = spry.Specializer(texels)

        def work(number: int) -> tuple[bytes, bytes]:
            return spry.optimize(texels, fuel=number % 20), shader.specialize({0: number % 6})

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual([*pool.map(work, range(200))], [*map(work, range(200))])

    def test_the_lock_is_released_and_the_buffer_may_change(self) -> None:
        # With so long an interval, the other thread runs only while a call has released the lock.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)

        def overlaps(function: Callable[[Any], object], content: bytes) -> bool:
            buffer, expected, go = bytearray(content), function(content), threading.Event()

            def clear() -> None:
                go.wait()
                buffer.clear()

            other = threading.Thread(target=clear)
            other.start()
            go.set()
            for _ in range(100_000):
                if buffer:
                    self.assertEqual(function(buffer), expected)
            overlapped = not buffer
            other.join()
            return overlapped

        for function in *ON_ONE_MODULE, spry.validate:
            self.assertTrue(overlaps(function, MODULE))
        self.assertTrue(overlaps(spry.assemble, TEXT.encode()))

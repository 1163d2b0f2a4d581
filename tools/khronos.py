"""SPIRV-Tools' validator and glslang, called in this process through their C interfaces.

glslang sets up its built-in symbols anew in every process, which takes far longer than compiling a
small shader.
"""
import ctypes
import functools
import os
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("SPRY_TOOLS", ROOT / ".deps" / "tools"))

# In the order of glslang_stage_t.
STAGES = ("vert", "tesc", "tese", "geom", "frag", "comp")
GLSL = VULKAN = SPIRV = NO_PROFILE = 1
VULKAN_1_2, SPIRV_1_5 = 1 << 22 | 2 << 12, 1 << 16 | 5 << 8
SPIRV_AND_VULKAN_RULES = 1 << 3 | 1 << 4
AUTO_MAP_AND_RELAXED_RULES = 0b111


class Binary(ctypes.Structure):
    _fields_ = [("code", c_char_p), ("word_count", c_size_t)]


class GlslangInput(ctypes.Structure):
    _fields_ = [
        ("language", c_int), ("stage", c_int), ("client", c_int), ("client_version", c_int),
        ("target_language", c_int), ("target_language_version", c_int), ("code", c_char_p),
        ("default_version", c_int), ("default_profile", c_int), ("force_default_version", c_int),
        ("forward_compatible", c_int), ("messages", c_int), ("resource", c_void_p),
        ("callbacks", c_void_p * 4)]


@functools.cache
def library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(TOOLS / "lib" / f"lib{name}.so"))


def handle(function: Any, *arguments: Any) -> c_void_p:
    """Calls a function that returns a pointer."""
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def is_valid(module: bytes) -> bool:
    """Whether `spirv-val --scalar-block-layout` accepts the module."""
    tools = library("SPIRV-Tools-shared")
    environment = c_int()
    tools.spvParseTargetEnv(b"spv1.6", byref(environment))
    context, diagnostic = handle(tools.spvContextCreate, environment), c_void_p()
    options = handle(tools.spvValidatorOptionsCreate)
    tools.spvValidatorOptionsSetScalarBlockLayout(options, True)
    binary = Binary(module, len(module) // 4)
    status = tools.spvValidateWithOptions(context, options, byref(binary), byref(diagnostic))
    tools.spvValidatorOptionsDestroy(options)
    tools.spvDiagnosticDestroy(diagnostic)
    tools.spvContextDestroy(context)
    return bool(status == 0)


@functools.cache
def glslang() -> ctypes.CDLL:
    compiler = library("glslang")
    compiler.glslang_initialize_process()
    compiler.glslang_program_SPIRV_get_ptr.restype = POINTER(ctypes.c_uint32)
    compiler.glslang_program_SPIRV_get_size.restype = c_size_t
    return compiler


def compile_glsl(source: str, stage: str) -> Optional[bytes]:
    """As `glslang -V -R --amb --aml --target-env vulkan1.2`; None if that refuses the source."""
    compiler, number = glslang(), STAGES.index(stage)
    limits = handle(library("glslang-default-resource-limits").glslang_default_resource)
    request = GlslangInput(GLSL, number, VULKAN, VULKAN_1_2, SPIRV, SPIRV_1_5, source.encode(), 100,
                           NO_PROFILE, 0, 0, SPIRV_AND_VULKAN_RULES, limits)
    shader = handle(compiler.glslang_shader_create, byref(request))
    program = handle(compiler.glslang_program_create)
    try:
        compiler.glslang_shader_set_options(shader, AUTO_MAP_AND_RELAXED_RULES)
        if not (compiler.glslang_shader_preprocess(shader, byref(request))
                and compiler.glslang_shader_parse(shader, byref(request))):
            return None
        compiler.glslang_program_add_shader(program, shader)
        if not (compiler.glslang_program_link(program, SPIRV_AND_VULKAN_RULES)
                and compiler.glslang_program_map_io(program)):
            return None
        compiler.glslang_program_SPIRV_generate(program, number)
        return ctypes.string_at(compiler.glslang_program_SPIRV_get_ptr(program),
                                4 * compiler.glslang_program_SPIRV_get_size(program))
    finally:
        compiler.glslang_program_delete(program)
        compiler.glslang_shader_delete(shader)

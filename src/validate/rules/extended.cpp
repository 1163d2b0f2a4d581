// The extended instruction sets GLSL.std.450 and OpenCL.std.
#include "validate/rules.hpp"
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;

constexpr Pattern kIntsLike = kInts.tied(kCount | kWidth);

namespace glsl {

using enum GlslOp;

// clang-format off
constexpr Signature kRows[] = {
    {{Round, RoundEven, FAbs, Trunc, FSign, Floor, Ceil, Fract, Sqrt, InverseSqrt, FMin, FMax, FClamp,
      FMix, Step, SmoothStep, Fma, Normalize, FaceForward, Reflect, NMin, NMax, NClamp}, kFloats,
     {kSame, kSame, kSame}},
    {{SAbs, SSign, UMin, SMin, UMax, SMax, UClamp, SClamp, FindILsb}, kInts,
     {kIntsLike, kIntsLike, kIntsLike}},
    {{FindUMsb, FindSMsb}, kInts.bits(32), {kIntsLike}},
    {{Radians, Degrees, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Exp,
      Exp2, Log, Log2, Atan2, Pow}, kFloats.bits(16 | 32), {kSame, kSame}},
    {{Determinant}, kReal, {Pattern{kFloat, kMatrix}.tied(kComponent)}},
    {{MatrixInverse}, {kFloat, kMatrix}, {kSame}},
    {{Modf}, kFloats, {kSame, kSame.pointer()}},
    {{ModfStruct, FrexpStruct}, of_type(Op::TypeStruct), {kFloats}},
    {{Frexp}, kFloats, {kSame, kInts.bits(16 | 32).tied(kCount).pointer()}},
    {{Ldexp}, kFloats, {kSame, kInts.tied(kCount)}},
    {{PackSnorm4x8, PackUnorm4x8}, kI32, {kF32.vector(4)}},
    {{PackSnorm2x16, PackUnorm2x16, PackHalf2x16}, kI32, {kF32.vector(2)}},
    {{PackDouble2x32}, kReal.bits(64), {kI32.vector(2)}},
    {{UnpackSnorm4x8, UnpackUnorm4x8}, kF32.vector(4), {kI32}},
    {{UnpackSnorm2x16, UnpackUnorm2x16, UnpackHalf2x16}, kF32.vector(2), {kI32}},
    {{UnpackDouble2x32}, kI32.vector(2), {kReal.bits(64)}},
    {{Length, Distance}, kReal, {kFloats.tied(kComponent), same_as(1)}},
    {{Cross}, kReal.vector(3), {kSame, kSame}},
    {{Refract}, kFloats, {kSame, kSame, kReal}},
    {{InterpolateAtCentroid, InterpolateAtSample}, kFloats.bits(16 | 32), {kAny, kI32}, kFragment},
    {{InterpolateAtOffset}, kFloats.bits(16 | 32), {kAny, kReal.bits(16 | 32).vector(2)}, kFragment},
};
// clang-format on
constexpr SignatureIndex<82> kIndex(kRows);

[[gnu::cold]] bool check_interpolant(Module& m, const Node& n) {
  if (!m.has(Capability::InterpolationFunction)) {
    return m.fail(n, "this needs the capability InterpolationFunction");
  }
  const bool has_halves = n.result_type().width == 16 ||
                          (GlslOp(n.word(4)) == InterpolateAtOffset && m.type_of(n, 6).width == 16);
  if (has_halves && !m.has_extension("SPV_AMD_gpu_shader_half_float")) {
    return m.fail(
        n, "interpolating with 16-bit floats needs the extension SPV_AMD_gpu_shader_half_float");
  }
  // Before legalization, DXC passes the loaded value.
  const bool loaded = m.options.before_hlsl_legalization && m.def(n, 5).op == Op::Load;
  const Type& pointer = loaded ? m.type_of(m.def(n, 5), 3) : m.type_of(n, 5);
  return (pointer.storage == StorageClass::Input && *pointer.element == n.result_type()) ||
         m.fail(n, "the interpolant must point to an Input of the result type");
}

bool check(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& x = m.type_of(n, 5);
  const auto exponent_fits = [&](const Type& exponent) {
    return exponent.width == 32 || m.has_extension("SPV_AMD_gpu_shader_int16") ||
           m.fail(n, "the exponent must have 32 bits");
  };
  switch (GlslOp(n.word(4))) {
    case IMix: return m.fail(n, "IMix is reserved");
    case Determinant:
    case MatrixInverse:
      return x.count == x.element->count || m.fail(n, "the matrix must be square");
    case ModfStruct:
      return (result.count == 2 && m.member(result, 0) == x && m.member(result, 1) == x) ||
             m.fail(n, "the result must have two members of type ", x);
    case FrexpStruct: {
      const Type& exponent = m.member(result, 1);
      if (result.count != 2 || m.member(result, 0) != x || !exponent.is(kInt, kScalarOrVector) ||
          !is_any(exponent.width, 16u, 32u) || !exponent.may_count(x.count)) {
        return m.fail(n, "the result must have two members: a ", x, " and as many integers");
      }
      return exponent_fits(exponent);
    }
    case Frexp: return !*m.type_of(n, 6).element || exponent_fits(*m.type_of(n, 6).element);
    case InterpolateAtCentroid:
    case InterpolateAtSample:
    case InterpolateAtOffset: return check_interpolant(m, n);
    default: return true;
  }
}

}  // namespace glsl

namespace opencl {

using enum grammar::OpenClOp;

constexpr Pattern kI32s = kInts.bits(32);
constexpr Pattern kSize = kInteger.bits(32 | 64);
constexpr Pattern kHalfPointer = kReal.bits(16).pointer();
constexpr Pattern kWide = kFloats.bits(32 | 64);

// clang-format off
constexpr Signature kRows[] = {
    {{Acos, Acosh, Acospi, Asin, Asinh, Asinpi, Atan, Atan2, Atanh, Atanpi, Atan2Pi, Cbrt, Ceil,
      Copysign, Cos, Cosh, Cospi, Erfc, Erf, Exp, Exp2, Exp10, Expm1, Fabs, Fdim, Floor, Fma, Fmax,
      Fmin, Fmod, Hypot, Lgamma, Log, Log2, Log10, Log1P, Logb, Mad, Maxmag, Minmag, Nextafter, Pow,
      Powr, Remainder, Rint, Round, Rsqrt, Sin, Sinh, Sinpi, Sqrt, Tan, Tanh, Tanpi, Tgamma, Trunc,
      HalfCos, HalfDivide, HalfExp, HalfExp2, HalfExp10, HalfLog, HalfLog2, HalfLog10, HalfPowr,
      HalfRecip, HalfRsqrt, HalfSin, HalfSqrt, HalfTan, NativeCos, NativeDivide, NativeExp,
      NativeExp2, NativeExp10, NativeLog, NativeLog2, NativeLog10, NativePowr, NativeRecip,
      NativeRsqrt, NativeSin, NativeSqrt, NativeTan, Fclamp, Degrees, FmaxCommon, FminCommon, Mix,
      Radians, Step, Smoothstep, Sign, Normalize, FastNormalize}, kFloats, {kSame, kSame, kSame}},
    {{Fract, Modf, Sincos}, kFloats, {kSame, kSame.pointer()}},
    {{Frexp, LgammaR}, kFloats, {kSame, kI32s.tied(kCount).pointer()}},
    {{Remquo}, kFloats, {kSame, kSame, kI32s.tied(kCount).pointer()}},
    {{Ilogb}, kI32s, {kFloats.tied(kCount)}},
    {{Ldexp, Pown, Rootn}, kFloats, {kSame, kI32s.tied(kCount)}},
    {{Nan}, kFloats, {kIntsLike}},
    {{SAbs, SAbsDiff, SAddSat, UAddSat, SHadd, UHadd, SRhadd, URhadd, SClamp, UClamp, Clz, Ctz, SMadHi,
      UMadSat, SMadSat, SMax, UMax, SMin, UMin, SMulHi, Rotate, SSubSat, USubSat, Popcount, UAbs,
      UAbsDiff, UMulHi, UMadHi}, kInts, {kSame, kSame, kSame}},
    {{UUpsample, SUpsample}, kInts.bits(16 | 32 | 64), {kInts.tied(kCount), same_as(1)}},
    {{SMad24, UMad24, SMul24, UMul24}, kI32s, {kSame, kSame, kSame}},
    {{Cross}, kReal.vector(), {kSame, kSame}},
    {{Distance, FastDistance, Length, FastLength}, kReal, {kFloats.tied(kComponent), same_as(1)}},
    {{Bitselect}, kNumbers, {kSame, kSame, kSame}},
    {{Select}, kNumbers, {kSame, kSame, kIntsLike}},
    {{Vloadn}, kNumbers.vector(), {kSize, scalar(kNumber).tied(kComponent).pointer()}},
    {{Vstoren}, kVoid, {kNumbers.vector(), kSize, scalar(kNumber).tied(kComponent, 1).pointer()}},
    {{VloadHalf}, kReal, {kSize, kHalfPointer}},
    {{VloadHalfn, VloadaHalfn}, kReal.vector(), {kSize, kHalfPointer}},
    {{VstoreHalf, VstoreHalfR}, kVoid, {kReal.bits(32 | 64), kSize, kHalfPointer}},
    {{VstoreHalfn, VstoreHalfnR, VstoreaHalfn, VstoreaHalfnR}, kVoid,
     {kWide.vector(), kSize, kHalfPointer}},
    {{Shuffle}, kNumbers.vector(), {kNumbers.vector().tied(kComponent), kIntsLike.vector()}},
    {{Shuffle2}, kNumbers.vector(),
     {kNumbers.vector().tied(kComponent), same_as(1), kIntsLike.vector()}},
    {{Printf}, kI32, {kPointer}},
    {{Prefetch}, kVoid, {kNumbers.pointer(), kSize}},
};
// clang-format on
constexpr SignatureIndex<205> kIndex(kRows);

bool check_size(Module& m, const Node& n, size_t word) {
  if (!is_any(m.addressing, AddressingModel::Physical32, AddressingModel::Physical64)) {
    return m.fail(n, "this needs a physical addressing model");
  }
  const uint32_t width = m.addressing == AddressingModel::Physical32 ? 32 : 64;
  return m.type_of(n, word).width == width ||
         m.fail(n, m.def(n, word), " must be a size_t, which has ", width, " bits");
}

bool check_pointer(Module& m, const Node& n, size_t word, Access access) {
  using enum StorageClass;
  const StorageClass storage = m.type_of(n, word).storage;
  return is_any(storage, Generic, CrossWorkgroup, Workgroup, Function) ||
         (access == kRead && storage == UniformConstant) ||
         m.fail(n, m.def(n, word), " cannot point into ", storage);
}

[[gnu::noinline]] bool check(Module& m, const Node& n) {
  const Type& result = n.result_type();
  const Type& x = m.type_of(n, 5);
  const auto op = grammar::OpenClOp(n.word(4));
  if (op >= VloadHalf && op <= VstoreaHalfnR && op != VloadHalf && op != VloadHalfn &&
      op != VloadaHalfn) {
    return check_size(m, n, 6) && check_pointer(m, n, 7, kWrite);
  }
  switch (op) {
    case Fract:
    case Modf:
    case Sincos:
    case Frexp:
    case LgammaR:
    case Remquo: return check_pointer(m, n, n.size - 1u, kWrite);
    case UUpsample:
    case SUpsample:
      return result.width == 2 * x.width || m.fail(n, "the result must be twice as wide as ", x);
    case Cross:
      return is_any(result.count, 3u, 4u) || m.fail(n, "the vectors must have 3 or 4 components");
    case Distance:
    case FastDistance:
    case Length:
    case FastLength:
    case Normalize:
    case FastNormalize: return x.count <= 4 || m.fail(n, "the vector has at most 4 components");
    case Vloadn:
    case VloadHalfn:
    case VloadaHalfn:
      if (n.word(7) != result.count) return m.fail(n, "n must be the result's component count");
      [[fallthrough]];
    case VloadHalf: return check_size(m, n, 5) && check_pointer(m, n, 6, kRead);
    case Vstoren: return check_size(m, n, 6) && check_pointer(m, n, 7, kWrite);
    case Shuffle:
    case Shuffle2:
      return (x.count != 3 && result.count != 3) ||
             m.fail(n, "the vectors must have 2, 4, 8 or 16 components");
    case Printf:
      if (x.storage != StorageClass::UniformConstant &&
          !(m.has_extension("SPV_EXT_relaxed_printf_string_address_space") &&
            check_pointer(m, n, 5, kRead))) {
        return m.fail(n, "the format must be in UniformConstant");
      }
      return !*x.element || (x.element->innermost->is(kInt) && x.element->innermost->width == 8) ||
             m.fail(n, "the format must be made of 8-bit integers");
    case Prefetch:
      return check_size(m, n, 6) && (x.storage == StorageClass::CrossWorkgroup ||
                                     m.fail(n, "the pointer must be into CrossWorkgroup"));
    default: return true;
  }
}

}  // namespace opencl

[[gnu::cold]] bool check_forward_references(Module& m, const Node& n) {
  if (n.role != Role::NonSemantic) return m.fail(n, n.op, " is for non-semantic sets");
  for (size_t word = 5; word < n.size; ++word) {
    if (m.def(n, word).result && &m.def(n, word) >= &n) return true;
  }
  return m.fail(n, n.op, " needs an operand that is defined later; without one, use OpExtInst");
}

}  // namespace

bool check_extended(Module& m, const Node& n) {
  if (rarely(n.op == Op::ExtInstWithForwardRefsKHR) && !check_forward_references(m, n))
    return false;
  const Signature* signature = nullptr;
  switch (n.ext_set) {
    case grammar::ExtSet::Glsl:
      signature = glsl::kIndex.find(n.word(4));
      return (!signature || check_signature(m, n, *signature)) && glsl::check(m, n);
    case grammar::ExtSet::OpenCl:
      signature = opencl::kIndex.find(n.word(4));
      return (!signature || check_signature(m, n, *signature)) && opencl::check(m, n);
    case grammar::ExtSet::ClspvReflection: return check_clspv_reflection(m, n);
    default: return !grammar::is_debug_info(n.ext_set) || check_debug_info(m, n);
  }
}

}  // namespace spry::validation

#include "ir/traits.hpp"

#include <initializer_list>

#include "grammar/grammar.hpp"

namespace spry::ir {
namespace {

struct Table {
  std::array<uint16_t, uint32_t(kUnknownOp) + kGlslOpCount> rows{};

  constexpr void add(unsigned traits, std::initializer_list<Op> ops) {
    for (Op op : ops) rows[uint32_t(op)] |= uint16_t(traits);
  }
  constexpr void add(unsigned traits, std::initializer_list<GlslOp> ops) {
    for (GlslOp op : ops) add(traits, {glsl(op)});
  }
  constexpr void add_range(unsigned traits, Op first, Op last) {
    for (auto op = uint32_t(first); op <= uint32_t(last); ++op) add(traits, {Op(op)});
  }
};

constexpr unsigned kSimple = kPure | kCheap;
constexpr unsigned kAlu = kSimple | kLanewise;

constexpr void add_arithmetic(Table& t) {
  using enum Op;
  t.add(kAlu | kCommutative, {IAdd, FAdd, IMul, FMul, BitwiseOr, BitwiseXor, BitwiseAnd, IEqual,
                              INotEqual, FOrdEqual, FUnordEqual, FOrdNotEqual, FUnordNotEqual,
                              LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd});
  t.add_range(kAlu, IsNan, FUnordGreaterThanEqual);
  t.add(kAlu, {SNegate,
               FNegate,
               ISub,
               FSub,
               VectorTimesScalar,
               Not,
               BitReverse,
               BitCount,
               ShiftRightLogical,
               ShiftRightArithmetic,
               ShiftLeftLogical,
               BitFieldInsert,
               BitFieldSExtract,
               BitFieldUExtract,
               ConvertSToF,
               ConvertUToF,
               UConvert,
               SConvert,
               FConvert,
               QuantizeToF16,
               SatConvertSToU,
               SatConvertUToS,
               FmaKHR,
               FDiv});
  t.add(kPure | kLanewise, {FRem, FMod});
  // These are undefined on some operands, so no lane of theirs may run or change unasked.
  t.add(kPure, {UDiv, SDiv, UMod, SRem, SMod, ConvertFToU, ConvertFToS, VectorExtractDynamic,
                VectorInsertDynamic});
  t.add(kSimple | kCommutative, {Dot, IAddCarry, UMulExtended, SMulExtended});
  t.add(kSimple,
        {ISubBorrow, Any, All, Bitcast, VectorShuffle, CompositeConstruct, CompositeExtract,
         CompositeInsert, CopyObject, CopyLogical, CompositeConstructReplicateEXT});
  t.add(kPure, {Transpose, MatrixTimesScalar, VectorTimesMatrix, MatrixTimesVector,
                MatrixTimesMatrix, OuterProduct, SDot, UDot, SUDot, SDotAccSat, UDotAccSat,
                SUDotAccSat, ConvertFToBF16INTEL, ConvertBF16ToFINTEL, FDot2MixAcc32VALVE,
                FDot2MixAcc16VALVE, FDot4MixAcc32VALVE, ExpectKHR});
  t.add(kRemovable, {Phi, Undef, PoisonKHR, FreezeKHR});
  t.add(kConstant, {ConstantTrue, ConstantFalse, Constant, ConstantComposite, ConstantNull,
                    ConstantCompositeReplicateEXT});
}

constexpr void add_glsl(Table& t) {
  using enum GlslOp;
  t.add(kAlu | kCommutative, {UMin, SMin, UMax, SMax, Fma});
  t.add(kAlu, {Round,  RoundEven, Trunc,   FAbs, SAbs,     FSign,    SSign,   Floor,  Ceil,
               Fract,  Radians,   Degrees, FMin, FMax,     NMin,     NMax,    FClamp, UClamp,
               SClamp, NClamp,    FMix,    Step, FindILsb, FindSMsb, FindUMsb});
  t.add_range(kPure | kLanewise, glsl(Sin), glsl(InverseSqrt));
  t.add(kPure | kLanewise, {SmoothStep, Ldexp});
  t.add_range(kPure, glsl(PackSnorm4x8), glsl(Refract));
  t.add(kPure, {Determinant, MatrixInverse, ModfStruct, FrexpStruct});
  t.add(kCommutative, {Distance});
  t.add(kRemovable | kConvergent,
        {InterpolateAtCentroid, InterpolateAtSample, InterpolateAtOffset});
}

constexpr void add_pointers(Table& t) {
  using enum Op;
  t.add(kPure | kDerives | kChain, {AccessChain, InBoundsAccessChain});
  t.add(kPure | kDerives, {PtrAccessChain, InBoundsPtrAccessChain, RawAccessChainNV});
  t.add(kPure | kDerives | kBaseSecond,
        {UntypedAccessChainKHR, UntypedInBoundsAccessChainKHR, UntypedPtrAccessChainKHR,
         UntypedInBoundsPtrAccessChainKHR});
  t.add(kPure, {ImageTexelPointer, UntypedImageTexelPointerEXT, BufferPointerEXT, ArrayLength,
                UntypedArrayLengthKHR, ConvertPtrToU, ConvertUToPtr, PtrCastToGeneric,
                GenericCastToPtr, GenericCastToPtrExplicit, GenericPtrMemSemantics, PtrEqual,
                PtrNotEqual, PtrDiff, SizeOf, ConvertUToAccelerationStructureKHR});
  // A volatile access loses these traits when it is read.
  t.add(kRemovable, {Variable, UntypedVariableKHR, Load, ImageRead, ImageSparseRead});
  t.add(kRemovable | kConvergent, {CooperativeMatrixLoadKHR});
}

constexpr void add_images(Table& t) {
  using enum Op;
  t.add(kPure | kConvergent,
        {ImageSampleImplicitLod, ImageSampleDrefImplicitLod, ImageSampleProjImplicitLod,
         ImageSampleProjDrefImplicitLod, ImageSparseSampleImplicitLod,
         ImageSparseSampleDrefImplicitLod, ImageQueryLod,
         // With a bias, a gather takes derivatives too.
         ImageGather, ImageSparseGather});
  t.add_range(kPure | kConvergent, DPdx, FwidthCoarse);
  t.add(kPure, {SampledImage,
                Image,
                ImageSampleExplicitLod,
                ImageSampleDrefExplicitLod,
                ImageSampleProjExplicitLod,
                ImageSampleProjDrefExplicitLod,
                ImageFetch,
                ImageDrefGather,
                ImageQueryFormat,
                ImageQueryOrder,
                ImageQuerySizeLod,
                ImageQuerySize,
                ImageQueryLevels,
                ImageQuerySamples,
                ImageSparseSampleExplicitLod,
                ImageSparseSampleDrefExplicitLod,
                ImageSparseFetch,
                ImageSparseDrefGather,
                ImageSparseTexelsResident,
                FragmentMaskFetchAMD,
                FragmentFetchAMD});
}

constexpr void add_groups(Table& t) {
  using enum Op;
  t.add_range(kPure | kConvergent, GroupNonUniformElect, GroupNonUniformQuadSwap);
  t.add(kPure | kConvergent,
        {SubgroupBallotKHR, SubgroupFirstInvocationKHR, SubgroupAllKHR, SubgroupAnyKHR,
         SubgroupAllEqualKHR, SubgroupReadInvocationKHR, GroupNonUniformRotateKHR,
         GroupNonUniformQuadAllKHR, GroupNonUniformQuadAnyKHR, GroupNonUniformPartitionEXT,
         CooperativeMatrixMulAddKHR, CooperativeMatrixMulAddNV, CooperativeMatrixConvertNV,
         CooperativeMatrixTransposeNV, IsHelperInvocationEXT});
  t.add(kPure, {CooperativeMatrixLengthKHR, CooperativeMatrixLengthNV, TensorViewSetClipNV,
                TensorLayoutSetBlockSizeNV});
  t.add_range(kPure, CreateTensorLayoutNV, TensorViewSetStrideNV);
}

constexpr void add_ray_queries(Table& t) {
  using enum Op;
  t.add(kRemovable,
        {RayQueryGetIntersectionTypeKHR, RayQueryGetIntersectionTriangleVertexPositionsKHR});
  t.add_range(kRemovable, RayQueryGetRayTMinKHR, RayQueryGetIntersectionWorldToObjectKHR);
}

constexpr void add_layout(Table& t) {
  using enum Op;
  t.add(kAnnotation, {Name, MemberName, Decorate, MemberDecorate, DecorateId, DecorateString,
                      MemberDecorateString, MemberDecorateIdEXT});
  t.add_range(kAdjoins, TypeStructContinuedINTEL, SpecConstantCompositeContinuedINTEL);
  t.add(kAdjoins, {CompositeConstructContinuedINTEL, LoopControlINTEL});
  for (uint32_t op = 0; op < grammar::kOpcodeBound; ++op) {
    if (grammar::is_terminator(Op(op))) t.add(kTerminator, {Op(op)});
  }
}

}  // namespace

constinit const std::array<uint16_t, uint32_t(kUnknownOp) + kGlslOpCount> detail::trait_table = [] {
  Table table;
  add_arithmetic(table);
  add_glsl(table);
  add_pointers(table);
  add_images(table);
  add_groups(table);
  add_ray_queries(table);
  add_layout(table);
  return table.rows;
}();

}  // namespace spry::ir

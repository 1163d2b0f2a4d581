// The operand and result types of the core instructions. What a row cannot say is left to the
// file that has the instruction's family.
#include "validate/signature.hpp"

namespace spry::validation {
namespace {

using namespace patterns;
using enum Op;

constexpr Pattern kIntsLike = kInts.tied(kCount | kWidth);
constexpr Pattern kAnyInts = kInts.or_cooperative();
constexpr Pattern kAnyUints = kUints.or_cooperative();
constexpr Pattern kAnyFloats = several(kAnyFloat).or_cooperative();
constexpr Pattern kMatrices = {kAnyFloat, kMatrix};
constexpr Pattern kCooperative = {kNumber, kCooperativeMatrix};
constexpr Pattern kRealVector = scalar(kAnyFloat).vector();
constexpr Pattern kBallot = kUint.vector(4);
constexpr Pattern kSize = kInteger.bits(32 | 64);

constexpr Pattern kPipe = of_type(TypePipe);
constexpr Pattern kReserveId = of_type(TypeReserveId);
constexpr Pattern kEvent = of_type(TypeEvent);
constexpr Pattern kDeviceEvent = of_type(TypeDeviceEvent);
constexpr Pattern kQueue = of_type(TypeQueue);

constexpr Pattern kScene = of_type(TypeAccelerationStructureKHR);
constexpr Pattern kQuery = of_type(TypeRayQueryKHR).pointer();
constexpr Pattern kWhich = kI32.constant();  // the candidate or the committed intersection
constexpr Pattern kTransform = {kFloat, kMatrix, 32, 4};

// clang-format off
constexpr Signature kRows[] = {
    // Arithmetic
    {{FNegate, FAdd, FSub, FMul, FDiv}, kFloats.or_cooperative(), {kSame, kSame}},
    {{FRem, FMod, FmaKHR}, kFloats, {kSame, kSame, kSame}},
    {{SNegate, IAdd, ISub, IMul, SDiv}, kAnyInts,
     {kAnyInts.tied(kCount | kWidth), kAnyInts.tied(kCount | kWidth)}},
    {{SRem, SMod}, kInts, {kIntsLike, kIntsLike}},
    {{UDiv}, kAnyUints, {kSame, kSame}},
    {{UMod}, kUints, {kSame, kSame}},
    {{VectorTimesScalar}, kReal.vector(), {kSame, kReal.tied(kComponent)}},
    {{MatrixTimesScalar}, {kNumber, kMatrix | kCooperativeMatrix},
     {kSame, scalar(kNumber).tied(kComponent)}},
    {{VectorTimesMatrix}, kReal.vector(), {kRealVector.tied(kComponent), kMatrices.tied(kComponent)}},
    {{MatrixTimesVector}, kReal.vector(), {kMatrices.tied(kComponent), kRealVector.tied(kComponent)}},
    {{MatrixTimesMatrix}, {kFloat, kMatrix}, {kMatrices.tied(kComponent), kMatrices.tied(kComponent)}},
    {{OuterProduct}, {kFloat, kMatrix}, {kRealVector.tied(kComponent), kRealVector.tied(kComponent)}},
    {{Transpose}, kMatrices, {kMatrices.tied(kComponent)}},
    {{Dot}, scalar(kFloat | kBFloat), {kRealVector.tied(kComponent), same_as(1)}},
    {{IAddCarry, ISubBorrow, UMulExtended}, of_type(TypeStruct), {kUints, same_as(1)}},
    {{SMulExtended}, of_type(TypeStruct), {kInts, same_as(1)}},
    {{SDot, SDotAccSat, SUDot, SUDotAccSat}, kInteger, {kInts, kInts.tied(kCount | kWidth, 1), kSame}},
    {{UDot, UDotAccSat}, kUint, {kInts, kInts.tied(kCount | kWidth, 1), kSame}},
    {{FDot2MixAcc32VALVE}, kF32, {kRealVector.vector(2).bits(16), same_as(1), kSame}},
    {{FDot2MixAcc16VALVE}, scalar(kAnyFloat).bits(16),
     {kRealVector.vector(2).tied(kComponent), same_as(1), kSame}},
    {{FDot4MixAcc32VALVE}, kF32, {kRealVector.vector(4).bits(8), kRealVector.vector(4).bits(8), kSame}},

    // Bits
    {{ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical}, kInts, {kIntsLike, kInts.tied(kCount)}},
    {{BitwiseOr, BitwiseXor, BitwiseAnd, Not}, kInts, {kIntsLike, kIntsLike}},
    {{BitFieldInsert}, kInts, {kSame, kSame, kInteger, kInteger}},
    {{BitFieldSExtract, BitFieldUExtract, BitReverse}, kInts, {kSame, kInteger, kInteger}},
    {{BitCount}, kInts, {kInts.tied(kCount)}},

    // Relations
    {{Any, All}, kBoolean, {kBoolean.vector()}},
    {{IsNan, IsInf, IsFinite, IsNormal, SignBitSet, LessOrGreater, Ordered, Unordered, FOrdEqual,
      FUnordEqual, FOrdNotEqual, FUnordNotEqual, FOrdLessThan, FUnordLessThan, FOrdGreaterThan,
      FUnordGreaterThan, FOrdLessThanEqual, FUnordLessThanEqual, FOrdGreaterThanEqual,
      FUnordGreaterThanEqual}, kBools, {kFloats.tied(kCount), same_as(1)}},
    {{LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd, LogicalNot}, kBools, {kSame, kSame}},
    {{IEqual, INotEqual, UGreaterThan, SGreaterThan, UGreaterThanEqual, SGreaterThanEqual, ULessThan,
      SLessThan, ULessThanEqual, SLessThanEqual}, kBools,
     {kInts.tied(kCount), kInts.tied(kCount | kWidth, 1)}},
    {{Select}, kAny, {kBools, kSame, kSame}},

    // Conversions
    {{ConvertFToU}, kAnyUints, {kAnyFloats}},
    {{ConvertFToS}, kAnyInts, {kAnyFloats}},
    {{ConvertSToF, ConvertUToF}, kAnyFloats, {kAnyInts}},
    {{UConvert}, kAnyUints, {kAnyInts.tied(Pattern::kOtherWidth)}},
    {{SConvert}, kAnyInts, {kAnyInts.tied(Pattern::kOtherWidth)}},
    {{FConvert}, kAnyFloats, {kAnyFloats}},
    {{QuantizeToF16}, kFloats.bits(32), {kSame}},
    {{SatConvertSToU, SatConvertUToS}, kInts, {kInts.tied(kCount)}},
    {{PtrCastToGeneric, GenericCastToPtr, GenericCastToPtrExplicit}, kPointer, {kPointer}},
    {{ConvertUToAccelerationStructureKHR}, kScene, {kUints.bits(32 | 64)}},

    // Composites and copies
    {{VectorExtractDynamic}, scalar(kAnyKind), {kValues.vector().tied(kComponent), kInteger}},
    {{VectorInsertDynamic}, kValues.vector(), {kSame, scalar(kAnyKind).tied(kComponent), kInteger}},
    {{VectorShuffle}, kValues.vector(),
     {kValues.vector().tied(kComponent), kValues.vector().tied(kComponent)}},
    {{CopyObject, FreezeKHR, ArithmeticFenceEXT}, kAny, {kSame}},
    {{CompositeInsert}, kAny, {kAny, kSame}},
    {{ExpectKHR}, several(kInt | kBool), {kSame, kSame}},
    {{AssumeTrueKHR, BranchConditional}, kAny, {kBoolean}},
    {{Switch}, kAny, {kInteger}},

    // Memory
    {{PtrEqual, PtrNotEqual}, kBoolean, {kPointer, kPointer}},
    {{PtrDiff}, kInteger, {kPointer, kPointer}},
    {{GenericPtrMemSemantics}, kI32, {kPointer}},
    {{SizeOf}, kI32, {}},
    {{LifetimeStart, LifetimeStop}, kAny, {kPointer}},
    {{CopyMemory}, kAny, {kPointer, kPointer}},
    {{CopyMemorySized}, kAny, {kPointer, kPointer, kInteger}},
    {{ArrayLength, UntypedArrayLengthKHR}, kUint.bits(32 | 64), {}},
    {{RawAccessChainNV}, kPointer, {kPointer, kInteger.constant(), kI32, kI32}},
    {{UntypedPrefetchKHR}, kAny, {kPointer, kInteger, kWhich, kWhich, kWhich}},
    {{BufferPointerEXT}, kPointer, {kPointer}},
    {{ConstantSizeOfEXT}, kSize, {}},

    // Atomics and barriers
    {{AtomicLoad, AtomicExchange}, several(kInt | kFloat), {kPointer, kSame}},
    {{AtomicStore}, kAny, {kPointer, scalar(kInt | kFloat)}},
    {{AtomicCompareExchange, AtomicCompareExchangeWeak, AtomicIIncrement, AtomicIDecrement,
      AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin, AtomicSMax, AtomicUMax, AtomicAnd, AtomicOr,
      AtomicXor}, kInteger, {kPointer, kSame, kSame}},
    {{AtomicFAddEXT, AtomicFMinEXT, AtomicFMaxEXT}, kFloats, {kPointer, kSame}},
    {{AtomicFlagTestAndSet, AtomicFlagClear}, kBoolean, {kI32.pointer()}},
    {{NamedBarrierInitialize}, of_type(TypeNamedBarrier), {kI32}},
    {{MemoryNamedBarrier}, kAny, {of_type(TypeNamedBarrier)}},

    // Stages
    {{DPdx, DPdy, Fwidth, DPdxFine, DPdyFine, FwidthFine, DPdxCoarse, DPdyCoarse, FwidthCoarse},
     kFloats, {kSame}},
    {{EmitVertex, EndPrimitive, EmitStreamVertex, EndStreamPrimitive}, kAny, {kInteger.constant()},
     kGeometry},
    {{Kill, TerminateInvocation, DemoteToHelperInvocation, IsHelperInvocationEXT,
      BeginInvocationInterlockEXT, EndInvocationInterlockEXT}, kBoolean, {}, kFragment},
    {{EmitMeshTasksEXT}, kAny, {kU32, kU32, kU32}, kTaskExt},
    {{SetMeshOutputsEXT}, kAny, {kU32, kU32}, kMeshExt},
    {{ColorAttachmentReadEXT}, several(kInt | kFloat), {of_type(TypeImage), kI32}, kFragment},
    {{DepthAttachmentReadEXT}, kF32, {kI32}, kFragment},
    {{StencilAttachmentReadEXT}, kI32, {kI32}, kFragment},
    {{ImageSparseTexelsResident}, kBoolean, {kInteger}},
    {{ReadClockKHR}, kUints.bits(32 | 64), {}},

    // Subgroups
    {{GroupNonUniformElect, GroupNonUniformAll, GroupNonUniformAny, GroupNonUniformQuadAllKHR,
      GroupNonUniformQuadAnyKHR, SubgroupAllKHR, SubgroupAnyKHR, GroupAll, GroupAny}, kBoolean,
     {kBoolean}},
    {{GroupNonUniformAllEqual, SubgroupAllEqualKHR}, kBoolean, {kValues}},
    {{GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst, GroupNonUniformShuffle,
      GroupNonUniformShuffleXor, GroupNonUniformShuffleUp, GroupNonUniformShuffleDown,
      GroupNonUniformQuadBroadcast, GroupNonUniformQuadSwap}, several(kInt | kFloat | kBool), {kSame, kUint}},
    {{GroupNonUniformRotateKHR}, kValues, {kSame, kUint, kUint.constant()}},
    {{SubgroupFirstInvocationKHR, SubgroupReadInvocationKHR}, kValues, {kSame, kInts}},
    {{GroupBroadcast}, kValues, {kSame}},
    {{GroupNonUniformBallot}, kBallot, {kBoolean}},
    {{SubgroupBallotKHR}, kI32.vector(4), {kBoolean}},
    {{GroupNonUniformInverseBallot, GroupNonUniformBallotBitExtract}, kBoolean, {kBallot, kUint}},
    {{GroupNonUniformBallotBitCount, GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB},
     kUint, {kBallot}},
    {{GroupNonUniformPartitionEXT}, kI32.vector(4), {kValues}},
    {{GroupNonUniformIAdd, GroupNonUniformIMul, GroupNonUniformSMin, GroupNonUniformSMax,
      GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor, GroupIAdd,
      GroupUMin, GroupSMin, GroupUMax, GroupSMax, GroupIMulKHR, GroupBitwiseAndKHR,
      GroupBitwiseOrKHR, GroupBitwiseXorKHR}, kInts, {kSame}},
    {{GroupNonUniformUMin, GroupNonUniformUMax}, kUints, {kSame}},
    {{GroupNonUniformFAdd, GroupNonUniformFMul, GroupNonUniformFMin, GroupNonUniformFMax, GroupFAdd,
      GroupFMin, GroupFMax, GroupFMulKHR}, kFloats, {kSame}},
    {{GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor,
      GroupLogicalAndKHR, GroupLogicalOrKHR, GroupLogicalXorKHR}, kBools, {kSame}},

    // Kernels
    {{GroupAsyncCopy}, kEvent, {kNumbers.pointer(), kNumbers.pointer(), kSize, kSize, kSame}},
    {{GroupWaitEvents}, kAny, {kI32, kEvent.pointer()}},
    {{ReadPipe, WritePipe}, kI32, {kPipe, kPointer, kI32, kI32}},
    {{ReservedReadPipe, ReservedWritePipe}, kI32, {kPipe, kReserveId, kI32, kPointer, kI32, kI32}},
    {{ReserveReadPipePackets, ReserveWritePipePackets, GroupReserveReadPipePackets,
      GroupReserveWritePipePackets}, kReserveId, {kPipe, kI32, kI32, kI32}},
    {{CommitReadPipe, CommitWritePipe, GroupCommitReadPipe, GroupCommitWritePipe}, kAny,
     {kPipe, kReserveId, kI32, kI32}},
    {{IsValidReserveId}, kBoolean, {kReserveId}},
    {{GetNumPipePackets, GetMaxPipePackets}, kI32, {kPipe, kI32, kI32}},
    {{ConstantPipeStorage}, of_type(TypePipeStorage), {}},
    {{CreatePipeFromPipeStorage}, kPipe, {of_type(TypePipeStorage)}},
    {{EnqueueMarker}, kI32, {kQueue, kI32, kPointer, kPointer}},
    {{EnqueueKernel}, kI32, {kQueue, kI32, kAny, kI32, kPointer, kPointer, kAny, kPointer, kI32, kI32}},
    {{GetKernelNDrangeSubGroupCount, GetKernelNDrangeMaxSubGroupSize,
      GetKernelLocalSizeForSubgroupCount}, kI32, {kAny, kAny, kPointer, kI32, kI32}},
    {{GetKernelWorkGroupSize, GetKernelPreferredWorkGroupSizeMultiple, GetKernelMaxNumSubgroups},
     kI32, {kAny, kPointer, kI32, kI32}},
    {{RetainEvent, ReleaseEvent, IsValidEvent, SetUserEventStatus}, kBoolean, {kDeviceEvent, kI32}},
    {{CaptureEventProfilingInfo}, kAny, {kDeviceEvent, kInteger, kPointer}},
    {{CreateUserEvent}, kDeviceEvent, {}},
    {{GetDefaultQueue}, kQueue, {}},
    {{BuildNDRange}, of_type(TypeStruct), {kAny, same_as(1), same_as(1)}},

    // Ray tracing
    {{TraceRayKHR}, kAny, {kScene, kI32, kI32, kI32, kI32, kI32, kVec3, kF32, kVec3, kF32}, kTracingStages},
    {{ExecuteCallableKHR}, kAny, {kU32}, kTracingStages | kCallable},
    {{ReportIntersectionKHR}, kBoolean, {kF32, kU32}, kIntersection},
    {{IgnoreIntersectionKHR, TerminateRayKHR}, kAny, {}, kAnyHit},

    // Ray queries
    {{RayQueryInitializeKHR}, kAny, {kQuery, kScene, kI32, kI32, kVec3, kF32, kVec3, kF32}},
    {{RayQueryTerminateKHR, RayQueryConfirmIntersectionKHR, RayQueryGenerateIntersectionKHR}, kAny,
     {kQuery, kF32}},
    {{RayQueryProceedKHR, RayQueryGetIntersectionFrontFaceKHR,
      RayQueryGetIntersectionCandidateAABBOpaqueKHR, RayQueryIsSphereHitNV, RayQueryIsLSSHitNV},
     kBoolean, {kQuery, kWhich}},
    {{RayQueryGetIntersectionTKHR, RayQueryGetRayTMinKHR, RayQueryGetIntersectionSphereRadiusNV,
      RayQueryGetIntersectionLSSHitValueNV}, kF32, {kQuery, kWhich}},
    {{RayQueryGetIntersectionTypeKHR, RayQueryGetRayFlagsKHR, RayQueryGetIntersectionInstanceIdKHR,
      RayQueryGetIntersectionInstanceCustomIndexKHR, RayQueryGetIntersectionGeometryIndexKHR,
      RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
      RayQueryGetIntersectionPrimitiveIndexKHR, RayQueryGetIntersectionClusterIdNV}, kI32,
     {kQuery, kWhich}},
    {{RayQueryGetIntersectionObjectRayDirectionKHR, RayQueryGetIntersectionObjectRayOriginKHR,
      RayQueryGetWorldRayDirectionKHR, RayQueryGetWorldRayOriginKHR,
      RayQueryGetIntersectionSpherePositionNV}, kVec3, {kQuery, kWhich}},
    {{RayQueryGetIntersectionBarycentricsKHR}, kF32.vector(2), {kQuery, kWhich}},
    {{RayQueryGetIntersectionObjectToWorldKHR, RayQueryGetIntersectionWorldToObjectKHR}, kTransform,
     {kQuery, kWhich}},
    {{RayQueryGetIntersectionTriangleVertexPositionsKHR}, kVec3.array(3), {kQuery, kWhich}},
    {{RayQueryGetIntersectionLSSPositionsNV}, kVec3.array(2), {kQuery, kWhich}},
    {{RayQueryGetIntersectionLSSRadiiNV}, kF32.array(2), {kQuery, kWhich}},

    // Cooperative matrices
    {{CooperativeMatrixLengthKHR, CooperativeMatrixLengthNV}, kU32, {}},
    {{CooperativeMatrixLoadKHR}, kCooperative, {kPointer, kI32.constant(), kInteger}},
    {{CooperativeMatrixStoreKHR}, kAny,
     {kPointer, kCooperative, kI32.constant(), kInteger}},
    {{CooperativeMatrixLoadNV}, kCooperative, {kPointer, kInteger, kBoolean.constant()}},
    {{CooperativeMatrixStoreNV}, kAny,
     {kPointer, kCooperative, kInteger, kBoolean.constant()}},
    {{CooperativeMatrixMulAddKHR, CooperativeMatrixMulAddNV}, kCooperative,
     {kCooperative, kCooperative, kCooperative}},
    {{CooperativeMatrixReduceNV, CooperativeMatrixTransposeNV, CooperativeMatrixConvertNV},
     kCooperative, {kCooperative.tied(kComponent)}},
    {{CooperativeMatrixPerElementOpNV}, kCooperative, {kSame}},
    {{CooperativeMatrixLoadTensorNV}, kCooperative,
     {kPointer, kSame, of_type(TypeTensorLayoutNV)}},
    {{CooperativeMatrixStoreTensorNV}, kAny,
     {kPointer, kCooperative, of_type(TypeTensorLayoutNV)}},
    {{CreateTensorLayoutNV, TensorLayoutSetDimensionNV, TensorLayoutSetStrideNV, TensorLayoutSliceNV,
      TensorLayoutSetClampValueNV, TensorLayoutSetBlockSizeNV}, of_type(TypeTensorLayoutNV), {kSame}},
    {{CreateTensorViewNV, TensorViewSetDimensionNV, TensorViewSetStrideNV, TensorViewSetClipNV},
     of_type(TypeTensorViewNV), {kSame}},
};
// clang-format on

}  // namespace

constinit const SignatureIndex<grammar::kOpcodeBound> kCoreSignatures(kRows);

}  // namespace spry::validation

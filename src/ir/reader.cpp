// Reads words into the IR. See io.hpp for what it establishes.
#include <utility>

#include "ir/annotations.hpp"
#include "ir/block_former.hpp"
#include "ir/debug.hpp"
#include "ir/decoder.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

using binary::Words;

bool is_declaration(Op op, const grammar::Outline& info) {
  return info.is_type || info.op_class == grammar::OpClass::ConstantCreation ||
         op == Op::Variable || op == Op::UntypedVariableKHR || op == Op::Undef;
}

class Reader {
 public:
  Reader(Module& module, Words words, Arena& scratch)
      : module_(module),
        words_(words),
        rest_(words.subspan(binary::kHeaderWords)),
        decoder_(module, words, scratch),
        annotations_(module, decoder_, scratch),
        blocks_(module, scratch, words.size()),
        section_(&module.preamble) {}

  Result<Insts> read() {
    for (Words words; !(words = next()).empty();) {
      const Op op = binary::opcode_of(words[0]);
      if (is_annotation(op)) {
        annotations_.add(words);
        section_ = &module_.unknown_annotations;
      } else if (Inst* inst = is_late() ? nullptr : decoder_.decode_common_global(op, words)) {
        inst->location = line_;
        add_to(module_.globals, inst);
      } else {
        place(decoder_.decode(op, words));
      }
    }
    annotations_.attach();
    if (decoder_.error()) return *decoder_.error();
    if (!has_memory_model_)
      return Error{"truncated or malformed: there is no OpMemoryModel", words_.size(),
                   ErrorCode::Malformed};
    if (!module_.entry_points.first && !needs_no_entry_point_) {
      return Error{"truncated or malformed: there is no OpEntryPoint, and no Linkage capability",
                   words_.size(), ErrorCode::Malformed};
    }
    return finish();
  }

 private:
  static bool is_annotation(Op op) { return op < kUnknownOp && (traits_of(op) & kAnnotation); }

  /// The next instruction; empty at the end.
  [[gnu::always_inline]] Words next() {
    if (rest_.empty()) return {};
    const size_t length = binary::length_of(rest_[0]);
    if (length - 1 >= rest_.size()) [[unlikely]] {
      decoder_.fail(binary::bad_length(words_, words_.size() - std::exchange(rest_, {}).size()));
      return {};
    }
    return std::exchange(rest_, rest_.subspan(length)).first(length);
  }

  void misplaced(const Inst* inst, std::string_view where) {
    decoder_.fail(error_at(inst, concat("cannot be ", where, " a function")));
  }

  bool is_late() const { return section_ == &module_.trailer; }

  /// Reads up to OpFunctionEnd.
  [[gnu::noinline]] void read_function(Inst* definition) {
    module_.facts.opaque_results |= is_opaque(definition->type);
    definition->location = std::exchange(line_, 0);
    section_ = &module_.trailer;
    definition->mark = kNotGlobal;
    blocks_.begin(module_.add_function(definition));
    for (Words words; !(words = next()).empty();) {
      const Op op = binary::opcode_of(words[0]);
      if (Inst* plain = decoder_.decode_common_code(op, words)) {
        blocks_.add_plain(plain);
        continue;
      }
      Inst* inst = decoder_.decode(op, words);
      if (inst->op == Op::FunctionEnd) return blocks_.end();
      if (inst->op == Op::Function || is_annotation(inst->op)) [[unlikely]]
        misplaced(inst, "inside");
      if (inst->is(kAdjoins)) [[unlikely]] {
        inst->set(kPinned);
        module_.facts.has_unknown = true;
      }
      blocks_.add(inst);
    }
    decoder_.fail(
        {"truncated: the last function has no OpFunctionEnd", words_.size(), ErrorCode::Malformed});
  }

  void place(Inst* inst) {
    switch (inst->op) {
      case Op::Capability:
        note_capability(Capability(inst->literal(0)));
        return add_to(module_.preamble, inst);
      case Op::ExtInstImport:
        if (!module_.debug_import && grammar::is_debug_info(ext_set_of(inst)))
          module_.debug_import = inst;
        return add_to(module_.preamble, inst);
      case Op::MemoryModel: has_memory_model_ = true; [[fallthrough]];
      case Op::Extension:
      case Op::ConditionalExtensionINTEL:
      case Op::ConditionalCapabilityINTEL:
      case Op::SamplerImageAddressingModeNV: return add_to(module_.preamble, inst);
      case Op::EntryPoint:
      case Op::ConditionalEntryPointINTEL:
        module_.facts.derivatives |= ExecutionModel(inst->literal(0)) == ExecutionModel::Fragment;
        return add_to(module_.entry_points, inst);
      case Op::ExecutionMode:
      case Op::ExecutionModeId:
        note_execution_mode(ExecutionMode(inst->literal(0)));
        return add_to(module_.execution_modes, inst);
      case Op::String:
      case Op::Source:
      case Op::SourceContinued:
      case Op::SourceExtension: return add_to(module_.sources, inst);
      case Op::ModuleProcessed: return add_to(module_.processes, inst);
      case Op::DecorationGroup:
      case Op::Nop: return;
      case Op::GroupDecorate:
      case Op::GroupMemberDecorate: return annotations_.add_group_use(inst);
      case Op::NoLine: line_ = 0; return;
      case Op::Line:
        line_ = module_.locations.size();
        module_.locations.push_back({.line = inst});
        return;
      case Op::Function: return read_function(inst);
      case Op::GraphEntryPointARM:
      case Op::GraphARM: return add_to(module_.trailer, inst);
      default: return place_global(inst);
    }
  }

  void add_to(InstList& section, Inst* inst) {
    section_ = &section;
    section.push_back(inst);
  }

  void place_global(Inst* inst) {
    const grammar::Outline* info = grammar::outline(inst->op);
    if (inst->op == kUnknownOp) return add_to(*section_, inst);
    if (!info || info->op_class == grammar::OpClass::ControlFlow ||
        info->op_class == grammar::OpClass::Function) {
      return misplaced(inst, "outside");
    }
    if (is_late() && is_declaration(inst->op, *info)) return misplaced(inst, "after");
    if (info->is_type) inst->traits |= kType;
    module_.facts.images |= is_image(inst);
    if (info->is_type && inst->op > Op::TypeForwardPointer) {
      for (Inst* arg : inst->each_arg()) arg->mark = tells_types_apart_;
    }
    if (inst->is(kAdjoins)) pin_everything_ = module_.facts.has_unknown = true;
    inst->location = line_;
    add_to(is_late() ? module_.trailer : module_.globals, inst);
  }

  void note_capability(Capability capability) {
    module_.facts.shader = module_.facts.shader || grammar::implies(capability, Capability::Shader);
    needs_no_entry_point_ |=
        capability == Capability::Linkage || capability == Capability::GraphARM;
    module_.facts.ray_tracing |=
        capability == Capability::RayTracingKHR || capability == Capability::RayTracingNV;
    module_.facts.derivatives |= capability == Capability::Linkage ||
                                 capability == Capability::ComputeDerivativeGroupQuadsKHR ||
                                 capability == Capability::ComputeDerivativeGroupLinearKHR;
    has_int8_ |= capability == Capability::Int8;
    has_int16_ |= capability == Capability::Int16;
    has_float16_ |= capability == Capability::Float16;
  }

  void note_execution_mode(ExecutionMode mode) {
    using enum ExecutionMode;
    const bool odd = is_odd_rounding(mode);
    module_.facts.odd_rounding |= odd;
    module_.facts.float_controls |= odd || mode == DenormPreserve || mode == RoundingModeRTE ||
                                    mode == SignedZeroInfNanPreserve || mode == ContractionOff ||
                                    mode == FPFastMathDefault;
  }

  bool is_storage_only(const Inst* type) const {
    if (!is_scalar(type) || type->op == Op::TypeBool || type->literal(0) >= 32) return false;
    if (type->op == Op::TypeFloat) return type->literal_count == 1 && !has_float16_;
    return !(type->literal(0) == 8 ? has_int8_ : has_int16_);
  }

  /// Whether all that it names are globals, and come before it.
  static bool names_earlier_globals(const Inst* inst) {
    bool all = true;
    inst->touch_args(
        [&](Inst* arg) { all &= !arg->block & (word_offset(arg) < word_offset(inst)); });
    return all;
  }

  [[gnu::cold]] void check_operands(Inst* inst) {
    for (Inst*& arg : inst->args()) {
      if (arg->op == Op::Function) continue;
      if (arg->block && is_non_semantic(inst)) {
        arg = lost_operand(module_, inst, arg);
      } else if (arg->block) {
        decoder_.fail(error_at(inst, concat("uses %", arg->id, ", which is in a function")));
      } else if (word_offset(arg) >= word_offset(inst) && !is_pointer(arg) &&
                 !grammar::is_ext_inst(inst->op) && inst->op != Op::GraphEntryPointARM) {
        decoder_.fail(error_at(inst, concat("uses %", arg->id, " before its definition")));
      }
    }
  }

  /// It also gives the type the flags that it has from its parts.
  void check_type(Inst* inst) {
    for (const Inst* arg : inst->each_arg()) {
      if (is_aggregate(inst) && arg->is(kType) && !has_null(arg))
        inst->set(kLacksNull | (is_plain_data(arg) ? 0u : kHoldsOpaque));
      if (!is_pointer(arg) && !arg->block)
        inst->set(arg->flags & (kVolatile | kCoherent | kStorageOnly));
    }
    if (is_storage_only(inst)) inst->set(kStorageOnly);
    if (inst->op == Op::TypeVector && inst->literal(0) == 0)
      decoder_.fail(error_at(inst, "has no components"));
    if (inst->op == Op::TypeMatrix && inst->literal(0) - 1 >= kMaxLanes)
      decoder_.fail(error_at(inst, "must have 1 to 16 columns"));
  }

  Result<Insts> finish() {
    if (Result<void> decoded = decoder_.finish(); !decoded) return decoded.error();
    if (pin_everything_) decoder_.pin_all();
    annotations_.flatten_groups();

    for (Inst* inst : module_.globals) {
      if (!names_earlier_globals(inst)) check_operands(inst);
      if (inst->is(kType)) check_type(inst);
      Inst* equal = module_.intern(inst);
      if (equal != inst && !inst->is(kType) && !inst->has(kPinned) &&
          inst->mark != tells_types_apart_) {
        inst->replacement = equal;
        module_.globals.remove(inst);
      }
    }
    for (Inst* inst : module_.trailer) check_operands(inst);
    if (decoder_.error()) return *decoder_.error();
    return blocks_.finish();
  }

  Module& module_;
  Words words_;
  Words rest_;  // what has not been read
  Decoder decoder_;
  AnnotationReader annotations_;
  BlockFormer blocks_;

  // Cooperative matrices and the like must differ, and may do so only in the ids of equal
  // constants.
  const uint32_t tells_types_apart_ = module_.new_mark();
  InstList* section_;  // the last one added to
  uint32_t line_ = 0;
  bool has_memory_model_ = false;
  bool needs_no_entry_point_ = false;
  bool has_int8_ = false;
  bool has_int16_ = false;
  bool has_float16_ = false;
  bool pin_everything_ = false;
};

}  // namespace

Error error_at(const Inst* inst, std::string_view reason, ErrorCode code) {
  std::string message(grammar::name(is_glsl(inst->op) ? Op::ExtInst : inst->op));
  if (inst->id) append(message, " %", inst->id);
  append(message, " ", reason);
  return Error{message, word_offset(inst), code};
}

Result<Insts> read_module(Module& module, Words words, Arena& scratch, uint32_t max_id_bound) {
  std::vector<uint32_t> swapped;
  const Result<binary::Header> header = binary::read_header(words, swapped);
  if (!header) return header.error();
  if (header->bound == 0 || header->bound > max_id_bound) {
    return Error{concat("the id bound ", header->bound, " is not between 1 and ", max_id_bound), 3,
                 header->bound ? ErrorCode::Limit : ErrorCode::Malformed};
  }
  module.header = *header;
  const Slots offsets(module);
  return Reader(module, words, scratch).read();
}

}  // namespace spry::ir

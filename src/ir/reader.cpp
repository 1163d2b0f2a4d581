// Reads words into the IR. See io.hpp for what it establishes.
#include <utility>

#include "ir/annotations.hpp"
#include "ir/debug.hpp"
#include "ir/decoder.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

using binary::Words;
using grammar::OperandKind;

/// These extend or annotate their neighbour, which passes would part them from.
bool binds_to_neighbour(Op op) {
  return (op >= Op::TypeStructContinuedINTEL && op <= Op::SpecConstantCompositeContinuedINTEL) ||
         op == Op::CompositeConstructContinuedINTEL || op == Op::LoopControlINTEL;
}

bool implies_shader(Capability capability) {
  const grammar::Enumerant* info = grammar::find(OperandKind::Capability, uint32_t(capability));
  // The grammar bounds this recursion.
  return capability == Capability::Shader ||
         (info && std::any_of(info->availability.capabilities.begin(),
                              info->availability.capabilities.end(), implies_shader));
}

class Reader {
 public:
  Reader(Module& module, Words words, Arena& scratch)
      : module_(module),
        words_(words),
        decoder_(module, words.size(), scratch),
        annotations_(module, scratch),
        section_(&module.preamble) {}

  Result<void> read() {
    for (at_ = binary::kHeaderWords; at_ < words_.size();) {
      const uint32_t length = binary::length_of(words_[at_]);
      if (length == 0 || length > words_.size() - at_) return binary::bad_length(words_, at_);
      Inst* inst = decoder_.decode(words_.subspan(at_, length), at_);
      if (!inst) return decoder_.error();
      if (!(function_ ? place_in_function(inst) : place_in_module(inst))) return error_;
      at_ += length;
    }
    if (function_) return Error{"truncated: the last function has no OpFunctionEnd", at_};
    if (!has_memory_model_) return Error{"truncated or malformed: there is no OpMemoryModel", at_};
    if (!module_.entry_points.first && !needs_no_entry_point_) {
      return Error{"truncated or malformed: there is no OpEntryPoint, and no Linkage capability",
                   at_};
    }
    return finish();
  }

 private:
  bool misplaced(const Inst* inst, std::string_view where) {
    error_ = error_at(inst, concat("cannot be ", where, " a function"));
    return false;
  }

  bool place_in_function(Inst* inst) {
    if (inst->op == Op::FunctionEnd) {
      function_ = nullptr;
      line_ = 0;
      return true;
    }
    if (inst->op == Op::Function || decoder_.target()) {
      return misplaced(inst, "inside");
    }
    if (binds_to_neighbour(inst->op)) {
      inst->set(kPinned);
      module_.facts.has_unknown = true;
    }
    inst->block = function_->inst->block;
    function_->frozen_body.push_back(inst);
    return true;
  }

  bool place_in_module(Inst* inst) {
    if (decoder_.target()) {
      annotations_.add(decoder_.target(), inst);
      section_ = &module_.unknown_annotations;
      return true;
    }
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
      case Op::ConditionalEntryPointINTEL: return add_to(module_.entry_points, inst);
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
      case Op::Nop: return true;
      case Op::GroupDecorate:
      case Op::GroupMemberDecorate: annotations_.add_group_use(inst); return true;
      case Op::NoLine: line_ = 0; return true;
      case Op::Line:
        line_ = module_.locations.size();
        module_.locations.push_back({.line = inst});
        return true;
      case Op::Function: begin_function(inst); return true;
      case Op::GraphEntryPointARM:
      case Op::GraphARM: return add_to(module_.trailer, inst);
      default: return place_global(inst);
    }
  }

  bool add_to(InstList& section, Inst* inst) {
    section_ = &section;
    section.push_back(inst);
    return true;
  }

  bool place_global(Inst* inst) {
    const grammar::Outline* info = grammar::outline(inst->op);
    if (inst->op == kUnknownOp) return add_to(*section_, inst);
    if (!info || info->op_class == grammar::OpClass::ControlFlow ||
        info->op_class == grammar::OpClass::Function) {
      return misplaced(inst, "outside");
    }
    if (info->is_type) inst->traits |= kType;
    if (binds_to_neighbour(inst->op)) pin_everything_ = module_.facts.has_unknown = true;
    inst->location = line_;
    return add_to(section_ == &module_.trailer ? module_.trailer : module_.globals, inst);
  }

  void begin_function(Inst* inst) {
    function_ = new (module_.arena.allocate(sizeof(Function))) Function(module_.arena);
    function_->inst = inst;
    function_->index = module_.functions.size();
    module_.functions.push_back(function_);
    inst->location = line_;
    inst->block = module_.arena.make<Block>();
    inst->block->function = function_;
    section_ = &module_.trailer;
  }

  void note_capability(Capability capability) {
    module_.facts.shader = module_.facts.shader || implies_shader(capability);
    needs_no_entry_point_ |=
        capability == Capability::Linkage || capability == Capability::GraphARM;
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

  Result<void> check_global(Inst* inst) {
    const bool may_look_ahead = grammar::is_ext_inst(inst->op);
    for (const Inst* arg : inst->each_arg()) {
      if (arg->op == Op::Function) continue;
      if (arg->block) return error_at(inst, concat("uses %", arg->id, ", which is in a function"));
      if (arg->slot >= inst->slot && !is_pointer(arg) && !may_look_ahead) {
        return error_at(inst, concat("uses %", arg->id, " before its definition"));
      }
      if (is_aggregate(inst) && arg->is(kType) && !is_plain_data(arg)) inst->set(kHoldsOpaque);
      if (inst->is(kType) && !is_pointer(arg))
        inst->set(arg->flags & (kVolatile | kCoherent | kStorageOnly));
    }
    if (is_storage_only(inst)) inst->set(kStorageOnly);
    if ((is_vector(inst) || inst->op == Op::TypeMatrix) && inst->literal(0) - 1 >= kMaxLanes) {
      return error_at(inst, "must have 1 to 16 components");
    }
    return {};
  }

  Result<void> finish() {
    if (Result<void> decoded = decoder_.finish(); !decoded) return decoded;
    if (pin_everything_) decoder_.pin_all();
    if (Result<void> attached = annotations_.attach(); !attached) return attached;

    for (Inst* inst : module_.globals) {
      if (Result<void> checked = check_global(inst); !checked) return checked;
      Inst* equal = module_.intern(inst);
      if (equal != inst && !inst->is(kType) && !inst->has(kPinned)) {
        inst->replacement = equal;
        module_.globals.remove(inst);
      }
    }
    for (Function* function : module_.functions) {
      if (Result<void> formed = form_blocks(module_, *function); !formed) return formed;
    }
    return {};
  }

  Module& module_;
  Words words_;
  Decoder decoder_;
  AnnotationReader annotations_;
  Error error_;

  size_t at_ = 0;
  InstList* section_;  // the last one added to
  Function* function_ = nullptr;
  uint32_t line_ = 0;
  bool has_memory_model_ = false;
  bool needs_no_entry_point_ = false;
  bool has_int8_ = false;
  bool has_int16_ = false;
  bool has_float16_ = false;
  bool pin_everything_ = false;
};

}  // namespace

Error error_at(const Inst* inst, std::string_view reason) {
  std::string message(grammar::name(is_glsl(inst->op) ? Op::ExtInst : inst->op));
  if (inst->id) append(message, " %", inst->id);
  append(message, " ", reason);
  return Error{message, inst->slot};
}

Result<void> read_module(Module& module, Words words, Arena& scratch) {
  const Arena::Scope scope(scratch);
  return Reader(module, words, scratch).read();
}

}  // namespace spry::ir

// Reads words into the IR. See io.hpp for what it establishes.
#include <utility>

#include "binary/operands.hpp"
#include "ir/annotations.hpp"
#include "ir/debug.hpp"
#include "ir/io.hpp"
#include "ir/types.hpp"
#include "support/strings.hpp"

namespace spry::ir {
namespace {

using binary::Words;
using grammar::ExtSet;
using grammar::OperandKind;

/// The instruction of each id. Its size follows the module's length, not the claimed bound.
class IdTable {
 public:
  IdTable(Arena& scratch, uint32_t bound, size_t words)
      : dense_(bound <= 4 * words),
        slots_(scratch.array<Inst*>(dense_ ? bound : std::bit_ceil(2 * words))) {}

  /// `id` is below the bound.
  Inst*& operator[](uint32_t id) const {
    if (dense_) return slots_[id];
    for (size_t i = id * 0x9e3779b97f4a7c15 >> 32;; ++i) {
      Inst*& slot = slots_[i & (slots_.size() - 1)];
      if (!slot || slot->id == id) return slot;
    }
  }
  Insts all() const { return slots_; }

 private:
  bool dense_;
  std::span<Inst*> slots_;
};

bool is_annotation(Op op) {
  switch (op) {
    case Op::Name:
    case Op::MemberName:
    case Op::Decorate:
    case Op::MemberDecorate:
    case Op::DecorateId:
    case Op::DecorateString:
    case Op::MemberDecorateString:
    case Op::MemberDecorateIdEXT: return true;
    default: return false;
  }
}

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

uint16_t ext_inst_traits(ExtSet set, const Inst* inst) {
  if (grammar::is_debug_info(set)) return kDebug;
  if (set != ExtSet::OpenCl && set != ExtSet::AmdTrinaryMinMax) return 0;
  const Insts args = inst->args();
  return std::any_of(args.begin(), args.end(), [](Inst* arg) { return is_pointer(arg->type); })
             ? 0
             : kPure;
}

class Reader {
 public:
  Reader(Module& module, Words words, Arena& scratch)
      : module_(module),
        words_(words),
        ids_(scratch, module.header.bound, words.size()),
        annotations_(module, scratch),
        unknown_words_(scratch),
        late_types_(scratch),
        section_(&module.preamble) {
    const size_t longest = std::min<size_t>(words.size(), binary::kMaxInstructionWords);
    args_ = static_cast<Inst**>(scratch.allocate(longest * sizeof(void*)));
    literals_ = static_cast<uint32_t*>(scratch.allocate(longest * 4));
    positions_ = static_cast<uint32_t*>(scratch.allocate(longest * 4));
  }

  Result<void> read() {
    for (at_ = binary::kHeaderWords; at_ < words_.size();) {
      const uint32_t length = binary::length_of(words_[at_]);
      if (length == 0 || length > words_.size() - at_) return binary::bad_length(words_, at_);
      Inst* inst = decode(words_.subspan(at_, length));
      if (!inst || !(function_ ? place_in_function(inst) : place_in_module(inst))) return error_;
      at_ += length;
    }
    if (function_) return Error{"truncated: the last function has no OpFunctionEnd", at_};
    if (!has_memory_model_) return Error{"truncated or malformed: there is no OpMemoryModel", at_};
    return finish();
  }

 private:
  template <class... Parts>
  std::nullptr_t fail(const Parts&... parts) {
    error_ = Error{concat(parts...), at_};
    return nullptr;
  }

  /// The instruction of an id, which is blank until its definition is read.
  Inst* mention(uint32_t id) {
    if (id == 0 || id >= module_.header.bound) {
      bad_id_ = id;
      return module_.none();
    }
    Inst*& inst = ids_[id];
    if (!inst) {
      inst = module_.allocate();
      inst->id = id;
      inst->slot = uint32_t(at_);
      ++undefined_;
    }
    return inst;
  }

  binary::OperandContext context_of(Op op, Words words) {
    binary::OperandContext context;
    if (op == Op::Switch && words.size() > 1) {
      const Inst* type = mention(words[1])->type;
      if (type->op == Op::TypeInt && type->literal(0) > 32) {
        context.case_words = (type->literal(0) - 1) / 32 + 1;
      }
    } else if (grammar::is_ext_inst(op) && words.size() > 3) {
      const Inst* import = mention(words[3]);
      if (import != last_import_) last_set_ = ext_set_of(last_import_ = import);
      if (import->op == Op::ExtInstImport) context.ext_set = last_set_;
    }
    return context;
  }

  void take_literals(Words words) {
    for (uint32_t word : words) {
      positions_[literal_count_] = arg_count_;
      literals_[literal_count_++] = word;
    }
  }

  Inst* decode(Words words) {
    const Op op = binary::opcode_of(words[0]);
    const binary::OperandContext context = context_of(op, words);
    Inst* inst = nullptr;
    Inst* type = nullptr;
    bool is_volatile = false;
    bool wants_target = is_annotation(op);
    arg_count_ = literal_count_ = 0;
    const binary::DecodeStatus status =
        binary::decode_operands(words, context, [&](binary::Operand operand) {
          const uint32_t word = words[operand.offset];
          if (!grammar::is_id(operand.kind)) {
            take_literals(words.subspan(operand.offset, operand.size));
            is_volatile |= (operand.kind == OperandKind::MemoryAccess &&
                            (word & uint32_t(MemoryAccess::Volatile))) ||
                           (operand.kind == OperandKind::ImageOperands &&
                            (word & uint32_t(ImageOperands::VolatileTexel)));
          } else if (operand.kind == OperandKind::IdResultType) {
            type = mention(word);
          } else if (operand.kind == OperandKind::IdResult) {
            inst = mention(word);
          } else if (std::exchange(wants_target, false)) {
            target_ = mention(word);
          } else {
            args_[arg_count_++] = mention(word);
          }
        });
    if (bad_id_) {
      return fail(grammar::name(op), " has the id ", *bad_id_,
                  ", but ids lie above 0 and below the bound ", module_.header.bound);
    }
    if (!status.ok() && !status.unknown()) return fail(binary::describe(status, words));

    if (!(inst = define(inst, type))) return nullptr;
    inst->set_op(status.fault == binary::DecodeStatus::UnknownOpcode ? kUnknownOp : op);
    if (status.unknown()) keep_unknown(inst, words, status.offset);
    if (context.ext_set == ExtSet::Glsl && status.ok() && op == Op::ExtInst) {
      module_.glsl_import = args_[0];
      inst->set_op(glsl(GlslOp(literals_[0])));
      std::copy(args_ + 1, args_ + arg_count_--, args_);
      literal_count_ = 0;
    }
    store_operands(inst);
    if (grammar::is_ext_inst(inst->op)) inst->traits = ext_inst_traits(context.ext_set, inst);
    if (is_volatile || status.unknown()) inst->traits &= kTerminator;
    return inst;
  }

  /// `result` and `type` are null if the instruction has none.
  Inst* define(Inst* result, Inst* type) {
    Inst* inst = result ? result : module_.allocate();
    if (inst->op != Op::Nop) {
      return fail("%", inst->id, " is defined twice; the first definition is at word ", inst->slot);
    }
    inst->slot = uint32_t(at_);
    if (result) {
      inst->set(kHasResult);
      --undefined_;
    }
    if (type) {
      if (!type->is(kType)) late_types_.push_back(inst);
      inst->type = type;
    }
    return inst;
  }

  void store_operands(Inst* inst) {
    if (literal_count_ > 0) {
      inst->args_before_literals = uint16_t(positions_[0]);
      const bool one_run = positions_[0] == positions_[literal_count_ - 1];
      if (!one_run && inst->op != Op::Switch) inst->set(kInterleaved);
    }
    module_.allocate_operands(inst, arg_count_, literal_count_);
    for (uint32_t i = 0; i < arg_count_; ++i) inst->operands[i] = args_[i];
    for (uint32_t i = 0; i < literal_count_; ++i) inst->literals()[i] = literals_[i];
    if (inst->has(kInterleaved))
      std::copy_n(positions_, literal_count_, inst->literal_positions().begin());
  }

  /// The words from `from` on mean nothing to the grammar. They are kept as literals; an unknown
  /// opcode's first word is one of them.
  void keep_unknown(Inst* inst, Words words, size_t from) {
    take_literals(words.subspan(from));
    unknown_words_.push_back(words.subspan(from + 1));
    (is_annotation(inst->op) ? target_ : inst)->set(kPinned);
    module_.facts.has_unknown = true;
  }

  bool place_in_function(Inst* inst) {
    if (inst->op == Op::FunctionEnd) {
      function_ = nullptr;
      line_ = 0;
      return true;
    }
    if (inst->op == Op::Function || is_annotation(inst->op)) {
      return fail(grammar::name(inst->op), " cannot be inside a function"), false;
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
    if (is_annotation(inst->op)) {
      annotations_.add(target_, inst);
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
        last_import_ = nullptr;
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
    const grammar::InstructionInfo* info = grammar::find(inst->op);
    if (inst->op == kUnknownOp) return add_to(*section_, inst);
    if (!info || info->op_class == grammar::OpClass::ControlFlow ||
        info->op_class == grammar::OpClass::Function) {
      return fail(info ? info->name : "OpExtInst", " cannot be outside a function"), false;
    }
    if (grammar::is_type(*info)) inst->traits |= kType;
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
    has_int8_ |= capability == Capability::Int8;
    has_int16_ |= capability == Capability::Int16;
    has_float16_ |= capability == Capability::Float16;
  }

  void note_execution_mode(ExecutionMode mode) {
    using enum ExecutionMode;
    const bool odd = mode == RoundingModeRTZ || mode == DenormFlushToZero ||
                     mode == RoundingModeRTPINTEL || mode == RoundingModeRTNINTEL ||
                     mode == FloatingPointModeALTINTEL;
    module_.facts.odd_rounding |= odd;
    module_.facts.float_controls |= odd || mode == DenormPreserve || mode == RoundingModeRTE ||
                                    mode == SignedZeroInfNanPreserve || mode == ContractionOff ||
                                    mode == FPFastMathDefault;
  }

  /// Any word of an unknown instruction may use an id, or be the definition that is missing.
  void pin_what_unknown_words_name() {
    for (const Words words : unknown_words_) {
      for (const uint32_t word : words) {
        Inst* named = word > 0 && word < module_.header.bound ? ids_[word] : nullptr;
        if (!named) continue;
        named->set(kPinned);
        if (named->op != Op::Nop) continue;
        named->op = kUnknownOp;
        named->traits = kType;
        named->slot = 0;
        module_.globals.push_back(named);
        --undefined_;
      }
    }
    for (Inst* inst : pin_everything_ ? ids_.all() : Insts()) {
      if (inst) inst->set(kPinned);
    }
  }

  Error first_undefined() const {
    const Inst* first = nullptr;
    for (const Inst* inst : ids_.all()) {
      if (inst && inst->op == Op::Nop && (!first || inst->slot < first->slot)) first = inst;
    }
    return Error{concat("%", first->id, " is used here, but never defined"), first->slot};
  }

  bool is_storage_only(const Inst* type) const {
    if (!is_scalar(type) || type->op == Op::TypeBool || type->literal(0) >= 32) return false;
    if (type->op == Op::TypeFloat) return type->literal_count == 1 && !has_float16_;
    return !(type->literal(0) == 8 ? has_int8_ : has_int16_);
  }

  Result<void> check_global(Inst* inst) {
    const bool may_look_ahead = grammar::is_ext_inst(inst->op);
    for (const Inst* arg : inst->args()) {
      if (arg->op == Op::Function) continue;
      if (arg->block) return error_at(inst, concat("uses %", arg->id, ", which is in a function"));
      if (arg->slot >= inst->slot && !is_pointer(arg) && !may_look_ahead) {
        return error_at(inst, concat("uses %", arg->id, " before its definition"));
      }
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
    pin_what_unknown_words_name();
    if (undefined_ > 0) return first_undefined();
    for (const Inst* inst : late_types_) {
      if (!inst->type->is(kType))
        return error_at(inst,
                        concat("has the result type %", inst->type->id, ", which is not a type"));
    }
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
  IdTable ids_;
  AnnotationReader annotations_;
  Vec<Words> unknown_words_;
  Vec<Inst*> late_types_;  // instructions whose result type was no type yet when they were read
  size_t undefined_ = 0;
  std::optional<uint32_t> bad_id_;
  Error error_;

  size_t at_ = 0;
  InstList* section_;  // the last one added to
  Function* function_ = nullptr;
  uint32_t line_ = 0;
  bool has_memory_model_ = false;
  bool has_int8_ = false;
  bool has_int16_ = false;
  bool has_float16_ = false;
  bool pin_everything_ = false;
  const Inst* last_import_ = nullptr;
  ExtSet last_set_ = ExtSet::Unknown;

  // The operands of the instruction at hand.
  Inst* target_ = nullptr;
  Inst** args_;
  uint32_t* literals_;
  uint32_t* positions_;
  uint32_t arg_count_ = 0;
  uint32_t literal_count_ = 0;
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

// DXC passes any pointer as a Function pointer, to a type that may lack the real one's layout. Once
// calls are inlined, one forward sweep gives each derived pointer the type that follows from its
// base. A value that is loaded or stored through it is converted member by member. Likewise an
// image has the format of its binding, whatever the variable or parameter that it went through.
#include <map>
#include <utility>

#include "analysis/pointers.hpp"
#include "opt/legalize/resources.hpp"
#include "opt/memory/locals.hpp"

namespace spry::opt {
namespace {

using namespace ir;

class StorageFixer {
 public:
  explicit StorageFixer(Context& context) : context_(context), module_(context.module) {}

  bool run(const Function& function) {
    sweep(function);
    for (int depth = 0; depth < kMaxDepth && retype_copied_arrays(); ++depth) sweep(function);
    return changed_;
  }

 private:
  static constexpr int kMaxDepth = 32;

  void sweep(const Function& function) {
    for (Inst* inst : function.insts()) {
      if (inst->op == Op::CompositeExtract && !is_plain_data(inst->type) && fix_extract(inst))
        continue;
      if (is_pointer(inst->type)) retype(inst);
      if (is_image(inst->type)) retype_image(inst);
      if (inst->op == Op::Load) fix_load(inst);
      if (inst->op == Op::Store) fix_store(inst);
    }
  }

  void retype(Inst* pointer) {
    Inst* type = type_from_operands(pointer);
    if (!type || !is_pointer(type) || type == pointer->type) return;
    // Equal pointer types may be declared twice, and differ in their stride.
    if (pointer->is(kDerives) && Key::of(type).matches(pointer->type)) return;
    pointer->type = type;
    changed_ = true;
  }

  void retype_image(Inst* image) {
    Inst* type = type_of_image(image);
    if (!type || type->op != image->type->op || type == image->type) return;
    image->type = type;
    changed_ = true;
  }

  Inst* type_of_image(const Inst* image) {
    Inst* source = image->arg(0);
    switch (image->op) {
      case Op::Load:
        return is_own_memory(storage_of(source)) && !source->is(kChain) ? nullptr
                                                                        : pointee_of(source);
      case Op::CopyObject: return source->type;
      case Op::Select:
      case Op::Phi: return type_of_choice(image);
      case Op::Image: return source->type->arg(0);
      case Op::SampledImage:
        if (source->type->op != Op::TypeImage || source->type == image->type->arg(0))
          return nullptr;
        return module_.intern(Op::TypeSampledImage, nullptr, {source->type});
      default: return nullptr;
    }
  }

  /// A member of another type than its place has is one that folding leaves alone.
  bool fix_extract(Inst* extract) {
    Inst* value = extract->arg(0);
    for (const uint32_t index : extract->literals()) {
      if (value->op != Op::CompositeConstruct || !is_aggregate(value->type)) return false;
      value = value->arg(index);
    }
    if (value->type == extract->type || value->type->op != extract->type->op) return false;
    substitute(module_, extract, value);
    return changed_ = true;
  }

  Inst* type_from_operands(const Inst* pointer) {
    if (pointer->op == Op::CopyObject) return pointer->arg(0)->type;
    if (pointer->op == Op::Select || pointer->op == Op::Phi) return type_of_choice(pointer);
    const Inst* base = analysis::base_of(pointer);
    if (!base || !is_pointer(base->type)) return nullptr;
    Inst* pointee = pointee_of(pointer);
    if (pointer->is(kChain) && base->type->op == Op::TypePointer)
      pointee = type_at(pointee_of(base), Insts(pointer->args()).subspan(1));
    if (pointee == pointee_of(pointer) && storage_of(base) == storage_of(pointer)) return nullptr;
    if (pointer->type->op == Op::TypePointer)
      return pointee->is(kType) ? module_.pointer_type(storage_of(base), pointee) : nullptr;
    return base->type->op == Op::TypeUntypedPointerKHR ? base->type : nullptr;
  }

  /// The type on which the operands agree, if they do.
  static Inst* type_of_choice(const Inst* choice) {
    Inst* type = nullptr;
    for (const Inst* arg : choice->args()) {
      if ((!is_pointer(arg->type) && !is_image(arg->type)) || arg == choice || arg->op == Op::Undef)
        continue;
      if (type && type != arg->type) return nullptr;
      type = arg->type;
    }
    return type;
  }

  void fix_load(Inst* load) {
    Inst* stored = pointee_of(load->arg(0));
    if (!is_convertible(stored, load->type)) return;
    Inst* real = load->block->insert(load, module_.clone(load));
    real->type = stored;
    substitute(module_, load, convert(load, real, load->type, 0));
  }

  void fix_store(Inst* store) {
    Inst* stored = pointee_of(store->arg(0));
    if (is_convertible(store->arg(1)->type, stored))
      store->set_arg(1, convert(store, store->arg(1), stored, 0));
    if (!is_image(without_arrays(stored))) return;
    const Inst* variable = analysis::root_of(store->arg(0));
    if (variable->op == Op::Variable && variable->block && variable->arg_count == 0)
      image_stores_.push_back(store);
  }

  /// A copy of an array of images can be read from its source only if it has the same type.
  bool retype_copied_arrays() {
    std::map<const Inst*, size_t> counts;
    for (const Inst* store : image_stores_) ++counts[analysis::root_of(store->arg(0))];
    bool retyped = false;
    for (Inst* store : std::exchange(image_stores_, {})) {
      Inst* variable = store->arg(0);
      Inst* type = counts[variable] == 1 ? type_of_source(store->arg(1)) : nullptr;
      if (!type || type == pointee_of(variable)) continue;
      Inst* array = store->block->insert(store, module_.clone(store->arg(1)));
      array->type = type;
      store->set_arg(1, array);
      variable->type = module_.pointer_type(StorageClass::Function, type);
      retyped = changed_ = true;
    }
    return retyped;
  }

  /// The type of the array that a construct takes its elements from, if they would make one.
  static Inst* type_of_source(const Inst* array) {
    if (array->op != Op::CompositeConstruct) return nullptr;
    const Inst* first = array->arg(0);
    Inst* from = first->arg(0);
    Inst* type = nullptr;
    if (first->op == Op::CompositeExtract) type = from->type;
    if (first->op == Op::Load && from->is(kChain) && from->arg_count >= 2)
      type =
          type_at(pointee_of(from->arg(0)), Insts(from->args()).subspan(1, from->arg_count - 2u));
    const auto fits = [&](const Inst* element) { return element->type == type->arg(0); };
    return type && type->op == Op::TypeArray && member_count(type) == array->arg_count &&
                   all_of(array->args(), fits)
               ? type
               : nullptr;
  }

  static bool is_convertible(const Inst* from, const Inst* to) {
    return from != to && from->op == to->op && is_aggregate(to) &&
           member_count(from) == member_count(to) && member_count(to) - 1 < kMaxArgs;
  }

  Inst* convert(Inst* position, Inst* value, Inst* type, int depth) {
    if (value->type == type || (is_image(type) && value->type->op == type->op)) return value;
    changed_ = true;
    if (depth > kMaxDepth || !is_convertible(value->type, type) || context_.failure ||
        !context_.afford(member_count(type))) {
      context_.refuse("cannot fix the access ", context_.describe(position),
                      ": its type is too unlike the memory's, or too large to copy");
      return value;
    }
    const std::span<Inst*> members = context_.scratch.array<Inst*>(member_count(type));
    for (uint32_t i = 0; i < members.size(); ++i) {
      Inst* member =
          module_.insert(position, Op::CompositeExtract, member_type(value->type, i), {value}, {i});
      members[i] = convert(position, member, member_type(type, i), depth + 1);
    }
    return module_.insert(position, Op::CompositeConstruct, type, Insts(members));
  }

  Context& context_;
  Module& module_;
  std::vector<Inst*> image_stores_;  // to local variables
  bool changed_ = false;
};

}  // namespace

bool fix_types(Context& context, const Function& function) {
  return StorageFixer(context).run(function);
}

bool fix_storage_classes(Context& context) {
  bool changed = false;
  for (const Function* function : context.module.functions)
    changed |= fix_types(context, *function);
  return changed;
}

}  // namespace spry::opt

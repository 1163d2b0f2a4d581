// Inlining. Callees are weighed bottom-up, by the size that they have with their own calls
// inlined. The copying is top-down, into the functions that remain, so that it costs no more than
// its result. A callee with one call is moved there. Any other is optimized first, which leaves it
// scattered in memory, so even its last copy is made afresh.
#include <utility>

#include "analysis/calls.hpp"
#include "analysis/pointers.hpp"
#include "ir/debug.hpp"
#include "opt/calls/returns.hpp"
#include "opt/cloner.hpp"
#include "opt/control/branches.hpp"
#include "opt/memory/demote.hpp"
#include "opt/steps.hpp"

namespace spry::opt {
namespace {

using namespace ir;

struct Plan {
  uint64_t size = 0;        // with its calls inlined
  uint64_t calls_left = 0;  // at most, counting those in each copy of a caller
  bool inlined = false;
  bool needed = false;  // it remains as a function
  bool optimized = false;
  bool prepared = false;
  bool may_not_return = false;  // so it cannot go into a continue construct
};

/// A call that ends its block, and the block that follows.
struct Site {
  Inst* call;
  Block* after;
};

/// What --inline-entry-points-exhaustive may grow a module to, if there are the ids.
constexpr uint64_t kMaxExhaustiveSize = 1 << 23;

bool is_cautious(const Context& context) {
  return context.enabled.has_any({Pass::InlineExhaustively, Pass::InlineOpaqueCalls});
}

bool takes_or_gives_opaque(const Function& function) {
  const auto holds_opaque = [](const Inst* value) {
    return is_opaque(value->type->op == Op::TypePointer ? pointee_of(value) : value->type);
  };
  return holds_opaque(function.inst) || any_of(function.parameters, holds_opaque);
}

/// Why the function is not to be inlined, or null.
const char* exemption(const Context& context, const Function& function,
                      const analysis::CallGraph::Node& node) {
  if (!function.has_body() && !function.frozen_body.first) return "it has no body";
  if (function.inst->literal(0) & uint32_t(FunctionControl::DontInline))
    return "it is marked DontInline";
  if (node.is_recursive) return "it is recursive";
  if (context.on(Pass::InlineOpaqueCalls) && !takes_or_gives_opaque(function))
    return "it neither takes nor gives an image or a sampler";
  return nullptr;
}

/// Why it cannot be, or null.
const char* obstacle(const Context& context, const Function& function) {
  if (!function.has_body()) return "it holds an unknown instruction";
  if (is_cautious(context) && returns_early(function))
    return "it returns early, so it needs --merge-return first";
  for (const Inst* parameter : function.parameters) {
    if (parameter->has(kVolatile | kCoherent)) return "a parameter is volatile or coherent";
    for (const Inst* note = parameter->annotations; note; note = note->next) {
      if (note->op == Op::Decorate && Decoration(note->literal(0)) == Decoration::FuncParamAttr &&
          FunctionParameterAttribute(note->literal(1)) == FunctionParameterAttribute::ByVal) {
        return "a parameter is a copy of memory";
      }
    }
  }
  return obstacle_to_unifying(context, function);
}

/// A pointer to a variable, or to a part of the invocation's own memory, selects no descriptor.
bool may_be_non_uniform(const Inst* argument) {
  if (!is_pointer(argument->type)) return true;
  const StorageClass storage = storage_of(argument);
  return !is_variable(argument) && !is_own_memory(storage) && storage != StorageClass::Workgroup;
}

/// Only a variable or a parameter can be declared. Any other value that takes a parameter's place
/// is given by a DebugValue. False for a computed pointer, which cannot be described.
bool adapt_to_argument(Inst* declare) {
  const Inst* argument = declare->arg(kDebugValue);
  if (is_variable(argument) || argument->op == Op::FunctionParameter) return true;
  declare->literals()[0] = uint32_t(DebugOp::DebugValue);
  return !is_pointer(argument->type);
}

template <class Keeps>
void keep_functions(Module& module, Keeps keeps) {
  uint32_t kept = 0;
  for (Function* function : module.functions) {
    if (keeps(function)) {
      function->index = kept;
      module.functions[kept++] = function;
    } else {
      forget_in_debug_info(module, function->inst);
      function->inst->block->function = nullptr;  // invalid code may still use it as a value
    }
  }
  module.functions.truncate(kept);
}

class Inliner {
 public:
  explicit Inliner(Context& context)
      : context_(context),
        module_(context.module),
        graph_(module_, context.scratch),
        plans_(context.scratch.array<Plan>(module_.functions.size())) {}

  bool run() {
    for (Function* function : graph_.bottom_up) decide(*function);
    count_calls();
    for (Function* function : graph_.bottom_up) {
      if (graph_[function].is_root || !plan(function).inlined) need(function);
    }
    while (!callers_.empty()) {
      Function* caller = callers_.pop_back();
      if (caller->has_body() && !graph_[caller].callees.empty()) inline_into(*caller);
    }
    // A function without its body must go, and with it any that may call it.
    if (spent_) keep_functions(module_, [&](const Function* kept) { return plan(kept).needed; });
    return changed_;
  }

 private:
  Plan& plan(const Function* function) const { return plans_[function->index]; }

  void need(Function* function) {
    if (!std::exchange(plan(function).needed, true)) callers_.push_back(function);
  }

  void give_up(const Inst* subject, std::string_view why) const {
    if (is_cautious(context_)) return context_.warn(subject, "not inlined: ", why);
    context_.remark(subject, "not inlined: ", why);
  }

  void decide(Function& function) {
    const analysis::CallGraph::Node& node = graph_[&function];
    Plan& own = plan(&function);
    if (node.callers == 0) return;
    if (const char* reason = exemption(context_, function, node))
      return context_.remark(function.inst, "not inlined: ", reason);
    if (const char* reason = obstacle(context_, function)) return give_up(function.inst, reason);

    const uint64_t copies = node.callers - !node.is_root;
    if (copies > 0) optimize_callee(function);
    context_.normalize_cfg(function);
    for (const Block* block : function.blocks) own.size += size_of(block);
    for (const Function* callee : node.callees)
      own.size += plan(callee).inlined ? plan(callee).size : 0;

    if (context_.for_size() && copies > 0 && !is_smaller_inlined(function, node.callers, copies)) {
      return context_.remark(function.inst, "not inlined: the calls are smaller");
    }
    own.inlined = context_.afford(copies * own.size);
    if (!own.inlined) {
      return give_up(function.inst, concat("that would add ", copies * own.size,
                                           " instructions, which is over the budget"));
    }
    // The flags and breaks that replace early returns are better tidied once than in each copy.
    if (copies > 0 && context_.on(Pass::PromoteVariables) && context_.fuel.left > 0 &&
        unify_returns(context_, function)) {
      changed_ = true;
      optimize_callee(function);
    }
  }

  void count_calls() {
    for (const Function* caller : reversed(graph_.bottom_up)) {
      const uint64_t copies =
          plan(caller).inlined ? plan(caller).calls_left + graph_[caller].is_root : 1;
      for (const Function* callee : graph_[caller].callees)
        plan(callee).calls_left = std::min<uint64_t>(plan(callee).calls_left + copies, UINT32_MAX);
    }
  }

  /// Whether a loop is worth unrolling shows only once the calls in it are inlined.
  void optimize_callee(Function& function) {
    plan(&function).optimized = true;
    const PassSet enabled = context_.enabled;
    if (!graph_[&function].callees.empty()) context_.enabled.remove(Pass::Unroll);
    changed_ |= optimize_function(context_, function);
    context_.enabled = enabled;
  }

  bool is_smaller_inlined(const Function& function, uint64_t calls, uint64_t copies) const {
    // The label and the return go. A pointer argument is as a rule a variable, a store and a load.
    uint64_t saved_per_call = 3;
    uint64_t saved_once = 3;
    for (const Inst* parameter : function.parameters) {
      saved_per_call += is_pointer(parameter->type) ? 3 : 0;
      ++saved_once;
    }
    return copies * plan(&function).size <= calls * saved_per_call + saved_once;
  }

  void prepare(Function& callee) {
    if (std::exchange(plan(&callee).prepared, true)) return;
    context_.normalize_cfg(callee);
    unify_returns(context_, callee);
    for (const Block* block : callee.blocks) {
      const Op op = block->terminator()->op;
      plan(&callee).may_not_return |=
          block->reachable && block->targets().empty() && op != Op::Return && op != Op::ReturnValue;
    }
  }

  void inline_into(Function& caller) {
    context_.normalize_cfg(caller);
    split_ = combines_images_ = false;
    // Copied blocks are added to the list.
    for (size_t i = 0; i < caller.blocks.size(); ++i) {
      find_calls(caller.blocks[i], nullptr);
      while (!sites_.empty()) {
        const auto [call, after] = sites_.pop_back();
        const Block* home = call->block;
        const Inst* before = call->prev;
        splice(call, after);
        find_calls(home, before);
      }
    }
    context_.normalize_cfg(caller);
    // Splitting keeps dominance, but an OpSampledImage must be in the block of its users.
    if (split_ && combines_images_) repair_dominance(context_, caller);
    optimize_temporaries(caller);
  }

  /// The recipes promote all variables later.
  void optimize_temporaries(Function& function) {
    if (!context_.on(Pass::PromoteVariables)) optimize_locals(context_, function);
  }

  bool may_inline(const Inst* call, Function& callee) {
    if (!plan(&callee).inlined) return false;
    prepare(callee);
    const Block* block = call->block;
    if (plan(&callee).may_not_return && (block->in_continue || block->continue_of == block)) {
      give_up(call, "the callee may not return, and the call is in a continue construct");
      return false;
    }
    if (block->depth + block->is_loop_header() + callee.depth > analysis::kMaxNesting) {
      give_up(call, kTooDeep);
      return false;
    }
    return context_.fuel.spend();
  }

  /// Looks at the instructions after `before`. It inlines the callees of one block, and splits the
  /// block after each other call. Going backwards, no instruction moves twice; and those callees
  /// are then copied forwards, so that the function lies in memory in its own order.
  void find_calls(const Block* block, const Inst* before) {
    for (Inst* inst = block->terminator(); inst != before; inst = inst->prev) {
      prefetch_before(inst);
      combines_images_ |= inst->op == Op::SampledImage;
      Function* callee = inst->op == Op::FunctionCall ? function_of(inst->arg(0)) : nullptr;
      if (!callee) continue;
      if (callee == block->function || !may_inline(inst, *callee)) {
        need(callee);
      } else if (callee->blocks.size() == 1 && !plan(callee).may_not_return) {
        inst = inst->next;
        splice(inst->prev, nullptr);
      } else if (block->is_loop_header()) {
        split_ = true;
        // The call is found again in its new block.
        return move_out_of_loop_header(module_, inst->block);
      } else {
        sites_.push_back({inst, split_before(module_, inst->next)});
        split_ = true;
      }
    }
  }

  /// Puts the callee's first block where the call is, and adds the others. Its return goes to
  /// `after`, which is null if the callee is one block.
  void splice(Inst* call, Block* after) {
    Function& callee = *function_of(call->arg(0));
    const Arena::Scope scope(context_.scratch);
    Block* home = call->block;
    Function& caller = *home->function;
    Inst* const position = call->next;
    const bool is_last = --plan(&callee).calls_left == 0 && !plan(&callee).needed &&
                         context_.on(Pass::RemoveDeadFunctions);
    const bool moves = is_last && !plan(&callee).optimized;
    Cloner cloner(module_, context_.scratch, moves);
    InlinedLocations locations(module_, context_.scratch, call);

    size_t next_argument = 1;
    for (Inst* parameter : callee.parameters) {
      Inst* argument = call->arg(next_argument++);
      if (parameter->has(kNonUniform) && may_be_non_uniform(argument)) {
        argument = module_.insert(call, Op::CopyObject, argument->type, {argument});
        argument->set(kNonUniform);
      }
      cloner.map(parameter, argument);
    }
    for (Block* block : callee.blocks) {
      const bool in_continue =
          home->in_continue || block->in_continue || block->continue_of == block;
      Block* loop = block->loop ? cloner[block->loop->label]->block : home->own_loop();
      Block* copy = block == callee.entry() ? home
                    : moves                 ? caller.adopt(block)
                                            : module_.add_block(caller);
      copy->in_continue = in_continue;
      copy->depth = home->depth + block->depth;
      if (copy != home) copy->loop = loop;
      cloner.map(block->label, copy->label);
    }

    Inst* result = nullptr;
    for (Block* block : callee.blocks) {
      Block* copy = cloner[block->label]->block;
      if (block->merge) copy->merge = cloner.clone(block->merge);
      for (Inst* inst : moves ? std::exchange(block->insts, {}) : block->insts) {
        if (is_debug(inst, DebugOp::DebugFunctionDefinition)) continue;
        Inst* clone = cloner.clone(inst);
        if (is_debug(clone, DebugOp::DebugDeclare) && !adapt_to_argument(clone)) continue;
        clone->location = locations.of(inst->location);
        if (inst->op == Op::Return || inst->op == Op::ReturnValue) {
          if (inst->op == Op::ReturnValue) result = clone->arg(0);
          if (!after) continue;
          module_.rewrite(clone, Op::Branch, {after->label});
        }
        if (is_variable(inst)) {
          hoist_variable(clone, call, caller);
        } else {
          copy->insert(copy == home ? position : nullptr, clone);
        }
      }
    }
    cloner.finish();
    caller.has_loops |= callee.has_loops;
    if (moves) callee.blocks.clear();
    spent_ |= is_last;
    changed_ = true;

    if (after) erase(position);  // the branch that the split left
    finish_call(call, result, after ? after->insts.first : position);
  }

  /// An initializer runs on each call. A variable without one must not keep the last call's value.
  void hoist_variable(Inst* variable, Inst* call, const Function& caller) {
    const size_t initializer = variable->op == Op::UntypedVariableKHR;
    Inst* type = initializer ? variable->arg(0) : pointee_of(variable);
    const bool repeats = caller.structured ? call->block->own_loop() != nullptr : caller.has_loops;
    if (variable->arg_count > initializer) {
      module_.insert(call, Op::Store, nullptr, {variable, variable->arg(initializer)});
      variable->arg_count = uint16_t(initializer);
    } else if (repeats && is_plain_data(type)) {
      module_.insert(call, Op::Store, nullptr, {variable, value_on_entry(variable, type)});
    }
    caller.entry()->insert(caller.entry()->insts.first, variable);
  }

  /// An aggregate that stays in memory should not be filled on each trip, so it gets an undef,
  /// which costs a driver nothing. Promotion and forwarding read that as zero.
  Inst* value_on_entry(const Inst* variable, Inst* type) {
    if (variable->has(kTemporary)) return module_.unread(type);
    return is_aggregate(type) ? module_.undef(type) : unset_value(module_, type);
  }

  void finish_call(Inst* call, Inst* result, Inst* continuation) {
    if (call->type->op == Op::TypeVoid) return erase(call);
    move_before(continuation, call);
    substitute(module_, call, result ? result : module_.unread(call->type));
  }

  Context& context_;
  Module& module_;
  analysis::CallGraph graph_;
  std::span<Plan> plans_;
  Vec<Function*> callers_{context_.scratch};  // needed, and not yet inlined into
  Vec<Site> sites_{context_.scratch};         // the earliest last
  bool split_ = false;                        // a block of the caller was split
  bool combines_images_ = false;              // the caller has an OpSampledImage
  bool spent_ = false;  // a callee has lost its last call, and perhaps its body
  bool changed_ = false;
};

}  // namespace

bool inline_calls(Context& context) {
  if (context.module.functions.size() < 2) return false;
  if (!is_cautious(context)) return Inliner(context).run();
  const uint64_t limit = std::min<uint64_t>(kMaxExhaustiveSize, context.options.max_id_bound);
  const uint64_t room = limit - std::min<uint64_t>(limit, context.module.inst_count());
  const uint64_t budget = std::exchange(context.growth_left, room);
  const bool changed = Inliner(context).run();
  context.growth_left = budget;
  return changed;
}

bool remove_dead_functions(Context& context) {
  Module& module = context.module;
  if (module.functions.size() == 1 && module.entry_points.first) return false;
  const analysis::CallGraph graph(module, context.scratch);
  // A function that stays for lack of fuel may call any other.
  if (graph.bottom_up.size() == module.functions.size() || !context.fuel.spend()) return false;
  keep_functions(module, [&](const Function* kept) { return graph[kept].is_live; });
  return true;
}

}  // namespace spry::opt

// The generator's state. Its methods are spread over the files of this folder, by topic.
//
// Behaviour stays defined by construction. Only values that are defined in every part become
// visible to later code, and only initialized memory, but for the unset variables that count as
// zero. Operands of partial operations are forced into range. Each loop has a counter that nothing
// else writes. An invocation keeps to its own slice of shared memory, except between two barriers.
// Barriers and derivatives stand only where all invocations arrive together. The bits of a NaN are
// never observed.
//
// A seed must mean the same under every compiler, so no call has two arguments that draw random
// numbers or make ids, unless they are in one braced list, which is evaluated in order.
#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <set>

#include "generator/builder.hpp"
#include "generator/debug_info.hpp"
#include "generator/generator.hpp"
#include "generator/random.hpp"

namespace spry::generator {

/// Each seed turns on a random subset, so that a module is dense in a few things ("swarm testing").
enum class Feature : uint8_t {
  Always,
  // Types
  Vectors,
  Matrices,
  Arrays,
  Structs,
  Twins,
  Floats,
  Widths,
  // Values
  Registers,
  Division,
  Bits,
  Extended,
  Conversions,
  Repeats,
  Undefs,
  SpecConstants,
  OddForms,
  Idioms,
  // Memory
  Variables,
  Privates,
  Initializers,
  DynamicIndices,
  CopyMemory,
  VariablePointers,
  UntypedPointers,
  Views,
  Records,
  Uniforms,
  Workgroup,
  Atomics,
  Volatile,
  Invocations,
  Subgroups,
  Unset,
  // Resources and stages
  PushConstants,
  PhysicalPointers,
  DescriptorArrays,
  Waterfalls,
  Images,
  Derivatives,
  Discards,
  // Control flow
  Selections,
  Switches,
  Loops,
  Jumps,
  Returns,
  Calls,
  PointerParameters,
  ConstantConditions,
  Unreachable,
  Hints,
  // Annotations
  Decorations,
  Debug,
  DebugInfo,
  Count
};

enum Binding : uint32_t {
  kInput,
  kOutput,
  kViews,
  kRecords,
  kUniforms,
  kTotal,
  kBufferArray,
  kUniformArray,
  kFirstHandle
};

/// Initialized memory.
struct Place {
  Id base = 0;
  TypeRef type = nullptr;
  bool writable = true;
  /// Whether `base` is a variable or a parameter, as an argument must be.
  bool declared = false;
  /// Whether `base` holds a `type` for each invocation: in an array, or in a block's only member.
  bool sliced = false;

  bool operator==(const Place&) const = default;
};

/// What code at some point may use. The lists grow along the dominator tree, so what dominates a
/// block is the common prefix of its predecessors' lists.
struct State {
  List values;
  std::vector<Place> places;
  /// The current values of mutable variables that are kept in SSA form, with phis.
  List registers;
};

/// A block that has not been started, and the edges to it so far.
struct Target {
  Id label;
  /// What stands in for the predecessors if there are none: the state at the construct's header.
  State fallback;
  std::vector<std::pair<Id, State>> edges;
};

/// What the enclosing constructs allow.
struct Nesting {
  Target* selection_merge = nullptr;
  Target* switch_merge = nullptr;
  Target* loop_merge = nullptr;
  Target* continue_target = nullptr;
  bool may_return = true;
  /// Never in a function with a result, so that no expression ends the convergence.
  bool may_discard = false;
  bool in_continue = false;
  bool single_block = false;
  /// All invocations get here together, unless one has returned or discarded.
  bool converged = true;
  Id debug_scope = 0;
  uint32_t depth = 0;
  uint32_t trips = 1;  // the most times that this point runs in one call
};

struct Signature {
  Id id = 0;
  TypeRef result = nullptr;
  std::vector<TypeRef> parameters;
  uint32_t cost = 0;  // the most instructions that one call runs
  bool needs_convergence = false;
  bool discards = false;
};

struct Function {
  Signature signature;
  List variables, code;
  Id block = 0;       // zero after a terminator
  Id invocation = 0;  // its index
  Id buffer_parameter = 0;
  List handles;  // pointers to them, or to arrays of them
  State state;
  Nesting nesting;
  uint32_t call_depth = 0;
  uint32_t outer_trips = 1;  // of the call that it is made for
  uint32_t limit = 0;        // it winds down when the module has this many instructions
  bool has_returned = false;
};

/// The induction variable of a loop.
struct Counter {
  TypeRef type;
  Id first, step, bound;
  Op advance = Op::IAdd;
  Op compare = Op::ULessThan;
  bool bound_first = false;
  bool exits_if_true = false;
  bool tests_next = false;  // the value after the step
  bool uniform = true;
  uint32_t trips = 0;  // at most
};

class Context {
 public:
  Context(uint64_t seed, const Options& options);
  Program run();

 private:
  // generator.cpp
  bool has(Feature feature) const { return features_[word(feature)]; }
  bool sometimes(Feature feature, uint32_t percent) {
    return has(feature) && random_.chance(percent);
  }
  bool has_room() const { return instructions_ < function_->limit; }
  TypeRef type_of(Id id) const { return module_.type_of(id); }
  Id emit(Op op, TypeRef type, const List& operands);
  Id emit_once(Op op, TypeRef type, const List& operands);
  void emit_void(Op op, const List& operands);
  Id glsl(GlslOp op, TypeRef type, List operands);
  void annotate(Id id, Op op);
  void mark_line();
  void describe(Id id, bool is_parameter = false);
  void choose_features();
  uint32_t any_word(Resource::Kind kind);
  Inputs make_inputs(bool specialize);

  // types.cpp
  void choose_types();
  TypeRef any_type();
  TypeRef any_scalar(Type::Kind kind);
  TypeRef any_holder(TypeRef part);
  TypeRef any_aggregate(const std::vector<TypeRef>& parts);
  TypeRef either_sign(TypeRef type);
  TypeRef with_lanes_of(TypeRef shape, TypeRef scalar);
  TypeRef twin(TypeRef type);
  std::pair<TypeRef, uint32_t> lay_out(TypeRef type);
  static bool contains(TypeRef whole, TypeRef part);
  uint32_t step_toward(TypeRef whole, TypeRef part);

  // constants.cpp
  uint64_t any_bits(TypeRef scalar);
  Id any_constant(TypeRef type);
  Id constant_between(TypeRef type, uint32_t low, uint32_t high);
  Id spec_constant(TypeRef type, int depth);
  Id spec_scalar(TypeRef type, uint32_t low = 0, uint32_t high = 0);
  Id spec_operation(TypeRef type, int depth);

  // expressions.cpp. A producer gives zero, and emits nothing, if it cannot make the type.
  Id expression(TypeRef type, int depth);
  Id expression(TypeRef type) {
    return expression(type, expression_depth_ - random_.pick({0, 0, 1}));
  }
  Id leaf(TypeRef type);
  Id from_input(TypeRef type);
  Id condition();
  Id repeat(TypeRef type, int depth);
  Id select(TypeRef type, int depth);
  Id subgroup_operation(TypeRef type, int depth);
  Id to_word(Id value);

  // integers.cpp
  List operand_pair(TypeRef type, int depth);
  Id masked(TypeRef type, uint64_t mask, int depth);
  Id integer_operation(TypeRef type, int depth);
  Id shift(TypeRef type, int depth);
  Id division(TypeRef type, int depth);
  Id bit_operation(TypeRef type, int depth);
  Id wide_operation(TypeRef type, int depth);
  Id integer_function(TypeRef type, int depth);
  Id integer_conversion(TypeRef type, int depth);
  Id bitcast(TypeRef type, int depth);
  Id comparison(TypeRef type, int depth);
  Id logical_operation(TypeRef type, int depth);

  // floats.cpp
  Id clamped(Id value, double low, double high);
  Id kept_exact(Id value);
  Id without_nan(Id value);
  Id float_operation(TypeRef type, int depth);
  Id float_function(TypeRef type, int depth);
  Id float_conversion(TypeRef type, int depth);
  Id float_comparison(TypeRef type, int depth);
  Id float_parts(TypeRef type, int depth);
  Id packing(TypeRef type, int depth);
  Id linear_algebra(TypeRef type, int depth);
  Id matrix_operation(TypeRef type, int depth);

  // composites.cpp
  Id part_of(Id composite, uint32_t index);
  Id as_type(Id value, TypeRef type);
  Id construct(TypeRef type, int depth);
  Id reconstruct(TypeRef type, int depth);
  Id extract(TypeRef type, int depth);
  Id insert(TypeRef type, int depth);
  Id shuffle(TypeRef type, int depth);
  Id dynamic_lane(TypeRef type, int depth);
  Id copy(TypeRef type, int depth);
  Id around_undef(TypeRef type, int depth);

  // buffers.cpp
  void declare_buffers();
  Place sliced_buffer(uint32_t binding, TypeRef type, uint32_t bytes);
  std::vector<TypeRef> any_members(bool floats);
  void declare_block(bool uniform);
  void declare_workgroup();
  void observe(Id value);
  void observe_state();
  bool exchange();
  bool count_atomically();
  Id atomic(TypeRef type, int depth);

  // descriptors.cpp
  void declare_push_constants();
  void declare_descriptor_arrays();
  void allow_indexing(Capability dynamic, Capability non_uniform);
  Id member_address(Id block, uint32_t member);
  Id uniform_word();
  Id uniform_condition();
  Id uniform_index(TypeRef composite);
  Id mark_non_uniform(Id id);
  Id any_descriptor(Id array);
  Id buffer_argument();
  bool open_descriptor();
  void index_copy(const Place& copy);
  bool copy_table();
  bool waterfall();

  // physical.cpp
  void declare_physical_buffers();
  Place physical_buffer();
  bool open_physical_buffer();
  Place matrix_column();

  // images.cpp
  void declare_images();
  Id handle_address(TypeRef type);
  Id load_handle(TypeRef type);
  Id texel_coordinate(Id row);
  Id texture_coordinate();
  Id texture_texel();
  Id sample(TypeRef type, int depth);
  Id read_image(TypeRef type, int depth);
  bool write_image();

  // stages.cpp
  void declare_stage();
  Id stage_variable(StorageClass storage, TypeRef type, Decoration decoration, uint32_t value);
  Id invocation_index();
  void start_stage();
  Id interpolated(TypeRef type, int depth);
  Id derivative(TypeRef type, int depth);
  bool discard();

  // memory.cpp
  Id dynamic_index(TypeRef composite);
  Id address(const Place& place, TypeRef part, Id invocation = 0);
  Id any_address(const Place& place, TypeRef part);
  Id either_address(const Place& place, TypeRef part);
  Id untyped_address(const Place& place, TypeRef part);
  std::optional<Place> find_place(TypeRef part, bool writable);
  TypeRef any_part(TypeRef whole);
  Id declare_variable(StorageClass storage, TypeRef type, Id initializer = 0);
  Place new_variable(StorageClass storage, TypeRef type);
  void initialize(Id pointer);
  bool read_unset();
  List with_access(List operands);
  Id load(Id pointer);
  void store(Id pointer, Id value);
  Id load_any(TypeRef type, int depth);
  bool store_any();
  bool copy_memory();
  bool add_variable();

  // blocks.cpp
  Target new_target() { return {module_.fresh_id(), function_->state, {}}; }
  void start_block(Id label);
  void add_edge(Target& target);
  void terminate(Op op, const List& operands);
  void jump(Target& target);
  void branch(Id condition, Target& if_true, Target& if_false);
  void enter(Target& target);
  void enter_merge(Target& target);
  void selection_merge(const Target& merge);
  bool converged() const { return function_->nesting.converged && !function_->has_returned; }

  // statements.cpp
  void statement();
  void body(const Nesting& nesting);
  Nesting divergent_nesting() const;
  bool may_nest() const;
  Target* any_exit();
  bool assign();
  bool swap_registers();
  bool observe_any();
  bool compute();
  bool if_else();
  bool switch_cases();
  bool conditional_exit();
  void return_if(Id test);
  void only_if(Id test, const std::function<void()>& then);
  bool never_taken();
  Id choose(Id condition, const std::function<Id()>& then_value,
            const std::function<Id()>& else_value);
  Id conditional(TypeRef type, int depth);
  Id guarded(TypeRef type, int depth);
  Id guarded_shift(TypeRef type, int depth);

  // idioms.cpp
  bool copy_members();
  bool compute_lanes();
  bool cut_matrix();
  Id related_test(Id value, Id other);
  bool repeat_tests();
  bool repeat_in_arms();
  bool copy_array();

  // loops.cpp
  Counter any_counter(bool tests_last);
  std::optional<Counter> constant_counter(bool tests_last);
  Id test_counter(const Counter& counter, Id value);
  List loop_control();
  bool loop();

  // functions.cpp
  Signature define_function(TypeRef result, uint32_t size);
  void declare_parameters(List& header);
  Id declare_parameter(List& header, TypeRef type);
  void start_function();
  void return_from_function();
  Id argument(TypeRef parameter, int depth);
  Id call(TypeRef type, int depth);
  bool call_any();

  struct Recipe {
    Op op = Op::Nop;
    List operands;
  };
  struct SpecInput {
    TypeRef type;
    uint32_t low, high;  // equal if any value will do
  };

  Random random_;
  Options options_;
  Builder module_;
  std::bitset<word(Feature::Count)> features_;
  uint32_t constant_percent_;
  uint32_t control_percent_;  // how often an outer statement is made to be a construct or a call
  /// Shallow expressions leave room for control flow.
  int expression_depth_;
  uint32_t invocations_ = 1;
  uint32_t instructions_ = 0;
  TypeRef bool_, uint_;
  /// Few types, so that values meet others of their own. Parts come before what holds them.
  std::vector<TypeRef> palette_;
  std::map<Id, Recipe> recipes_;  // of instructions that may be repeated wherever they are visible
  std::vector<SpecInput> spec_inputs_;  // by SpecId
  List spec_constants_;
  ExecutionModel stage_ = ExecutionModel::GLCompute;
  Op discard_op_ = Op::Kill;
  std::vector<Resource> resources_;
  Place input_, output_, workgroup_;
  bool workgroup_is_zeroed_ = false;
  /// The array that push constants and arrays of uniform buffers hold.
  TypeRef table_ = nullptr;
  /// The matrix that physical buffers hold, and a pointer to such a buffer.
  TypeRef matrix_ = nullptr, physical_ = nullptr;
  TypeRef texture_ = nullptr, sampler_ = nullptr, sampled_ = nullptr, storage_image_ = nullptr;
  Id push_constants_ = 0, buffer_array_ = 0, uniform_array_ = 0;
  Id stage_output_ = 0, interpolant_ = 0;
  List handles_;
  bool samples_textures_ = false;
  std::set<Id> non_uniform_;
  std::optional<DebugInfo> debug_;
  std::vector<Place> globals_;
  Id invocation_source_ = 0, total_ = 0, file_ = 0;
  Op total_op_ = Op::Nop;
  uint32_t observations_ = 0;
  std::map<Decoration, List> grouped_;
  std::vector<Signature> callees_;
  Function* function_ = nullptr;
};

}  // namespace spry::generator

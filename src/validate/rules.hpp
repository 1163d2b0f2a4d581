// The rules, in the order that they run. A function that returns bool gives false after an error.
#pragma once

#include "validate/module.hpp"

namespace spry::validation {

// First the logical layout of the module.

/// Makes the nodes, functions and blocks, and checks that each instruction is in its section.
bool read_sections(Module& m, binary::Words words);
/// `previous` is the instruction before `n` among the graphs, and OpNop for the first.
bool check_graph_order(Module& m, const Node& n, Op previous);
bool check_graphs_end(Module& m, Op last);
void declare_capability(Module& m, Capability capability);
void index_decorations(Module& m);
void prepare_types(Module& m);

// Then one sweep over the instructions. For each, operands.hpp comes before these.

bool check_available(Module& m, const Node& n);
bool check_available(Module& m, const Node& n, OperandKind kind, uint32_t value);

// The tables of tables.cpp send each opcode to one of these.
bool check_arithmetic(Module& m, const Node& n);
bool check_atomic(Module& m, const Node& n);
bool check_barrier(Module& m, const Node& n);
bool check_chain(Module& m, const Node& n);
bool check_clspv_reflection(Module& m, const Node& n);
bool check_comparison(Module& m, const Node& n);
bool check_composite(Module& m, const Node& n);
bool check_constant(Module& m, const Node& n);
bool check_conversion(Module& m, const Node& n);
bool check_cooperative(Module& m, const Node& n);
bool check_cooperative_vector(Module& m, const Node& n);
bool check_debug_info(Module& m, const Node& n);
bool check_derivative(Module& m, const Node& n);
bool check_extended(Module& m, const Node& n);
bool check_extension(Module& m, const Node& n);
bool check_flow(Module& m, const Node& n);
bool check_forward_pointer(Module& m, const Node& n);
bool check_function(Module& m, const Node& n);
bool check_group(Module& m, const Node& n);
bool check_hit_object(Module& m, const Node& n);
bool check_image(Module& m, const Node& n);
bool check_import(Module& m, const Node& n);
bool check_load(Module& m, const Node& n);
bool check_matrix_conversion(Module& m, const Node& n);
bool check_member_name(Module& m, const Node& n);
bool check_memory(Module& m, const Node& n);
bool check_memory_model(Module& m, const Node& n);
bool check_number(Module& m, const Node& n);
bool check_pointer_result(Module& m, const Node& n);
bool check_pointer_use(Module& m, const Node& n, const Node& pointer);
bool check_return(Module& m, const Node& n);
bool check_source(Module& m, const Node& n);
bool check_source_continued(Module& m, const Node& n);
bool check_special(Module& m, const Node& n);
bool check_store(Module& m, const Node& n);
bool check_tensor(Module& m, const Node& n);
bool check_type(Module& m, const Node& n);
bool check_variable(Module& m, const Node& n);

// Shared by several of those.

bool client_allows(const Module& m, OperandKind kind, uint32_t value);
/// Whether a storage capability allows 8- or 16-bit data there.
bool allows_narrow(const Module& m, StorageClass storage, uint32_t width);
void restrict_to_stages(Module& m, const Node& n, StorageClass storage);
bool check_scope(Module& m, const Node& n, size_t word);
bool check_execution_scope(Module& m, const Node& n, size_t word);
bool check_memory_scope(Module& m, const Node& n, size_t word);
size_t memory_operand_words(uint32_t mask);
enum Access : uint8_t { kRead = 1, kWrite = 2 };
bool check_memory_mask(Module& m, const Node& n, size_t word, const Type& pointer, int access);
/// The memory operands that begin at `word`, which may be past the end, for an access of `pointer`.
inline bool check_memory_operands(Module& m, const Node& n, size_t word, const Type& pointer,
                                  int access) {
  return (!n.word(word) && pointer.storage != StorageClass::PhysicalStorageBuffer) ||
         check_memory_mask(m, n, word, pointer, access);
}
bool same_shape(const Module& m, const Type& a, const Type& b, bool ignore_use = false);
bool is_access_chain(Op op);
bool is_uniform_block(const Module& m, const Node& variable);
bool is_logical(const Module& m, const Type& pointer);
/// Whether the capabilities allow variable pointers of this type.
bool may_vary(const Module& m, const Type& pointer);
/// An untyped pointer has no type whose layout could be checked, so each access gives one.
[[gnu::cold]] bool lay_out(Module& m, const Node& n, const Type& type, const Type& pointer);
/// Whether Vulkan lets a type in this storage class have offsets and strides.
bool check_layout_is_allowed(Module& m, const Node& n, const Type& type, StorageClass storage);
bool logically_match(Module& m, const Type& a, const Type& b);
bool check_shared_data(Module& m, const Node& n, size_t word, StorageClass own, StorageClass other);
bool check_payload(Module& m, const Node& n, size_t word);
bool summarize_tensor(Module& m, const Node& n, Type& type);
bool check_tensor_constituents(Module& m, const Node& n);
/// The number after the last dot in the name of an OpExtInstImport, or zero.
uint32_t version_of_set(const Node& import);
void needs_derivatives(Module& m, const Node& n);

// Last, the rules about the module as a whole.

void check_decorations(Module& m);
void check_built_ins(Module& m);
void check_modes(Module& m);
void check_variable_pointers(Module& m);
// Each of these runs only for a module that has its subject.
void check_cooperative_vector_uses(Module& m);
void check_debug_lines(Module& m);
void check_graphs(Module& m);
void check_image_processing(Module& m);
void check_mesh_counts(Module& m);
void check_tile_shading(Module& m);
void check_transform_feedback(Module& m);
/// After the walks from the entry points, which tell each function what reaches it.
void check_reached_code(Module& m);
/// Whether an invocation repack instruction can change this built-in, in these stages.
bool is_volatile(BuiltIn built_in, uint32_t stages);
/// The built-ins that one entry point has.
struct BuiltInSet {
  std::bitset<128> inputs, outputs;
};
/// `variable` is in the interface of `entry`; `used` says whether its functions name it.
void check_built_in_uses(Module& m, const EntryPoint& entry, const Node& variable, bool used,
                         BuiltInSet& seen);

/// The fault in the encoding of `words`, or else the findings with friendly names and source lines.
[[gnu::cold]] Validation describe_findings(const Module& m, binary::Words words);

}  // namespace spry::validation

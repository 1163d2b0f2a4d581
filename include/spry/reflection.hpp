// Reflection: what a host must provide for a module, in Vulkan's terms. See docs/reflect.md.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spry/enums.generated.hpp"
#include "spry/result.hpp"
#include "spry/specializer.hpp"

namespace spry {

/// Has the values of VkDescriptorType.
enum class DescriptorType : uint32_t {
  Sampler = 0,
  CombinedImageSampler = 1,
  SampledImage = 2,
  StorageImage = 3,
  UniformTexelBuffer = 4,
  StorageTexelBuffer = 5,
  UniformBuffer = 6,
  StorageBuffer = 7,
  InputAttachment = 10,
  AccelerationStructure = 1000150000,
  AccelerationStructureNV = 1000165000,
  SampleWeightImageQCOM = 1000440000,
  BlockMatchImageQCOM = 1000440001,
  TensorARM = 1000460000,
};

/// "storage_buffer" for VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, and so on.
std::string_view descriptor_type_name(DescriptorType type);
/// "fragment" for VK_SHADER_STAGE_FRAGMENT_BIT, and so on. Zero is "kernel".
std::string_view stage_name(uint32_t stage);
/// "VK_FORMAT_R32_UINT", for a VkFormat that reflection gives.
std::string_view format_name(uint32_t format);

/// Only spry makes these types, so later releases may add fields and enumerators at the end.
/// A `type` or an `element` is an index into `types`.
struct Reflection {
  static constexpr uint32_t kNoType = UINT32_MAX;

  /// A length or a size, for the given values of the specialization constants or their defaults.
  struct Size {
    uint64_t value = 0;
    /// If not, `value` is zero: the constants give a length below 1, an overflow or no value.
    bool known = true;
    bool specializable = false;
    /// The constant that it equals, if it is not computed.
    std::optional<uint32_t> spec_id = std::nullopt;
  };

  struct Member {
    std::string name;
    uint32_t type = kNoType;
    uint64_t offset = 0;
    Size size;
    uint32_t matrix_stride = 0;  // of a matrix, or of those in an array
    bool row_major = false;
  };

  /// Where the module gives no offsets and strides, they are those of std430.
  struct Type {
    enum Kind : uint8_t { Scalar, Vector, Matrix, Array, RuntimeArray, Struct, Pointer, Opaque };

    Kind kind = Opaque;
    std::string name;                  // a struct's own, or "f32", "image" and so on
    SpecKind number = SpecKind::Bool;  // of a scalar
    uint32_t element = kNoType;        // a component, a column, an element or a pointee
    Size length;                       // how many of those, in a vector, a matrix or an array
    uint64_t stride = 0;               // of an array's elements, or of a pointer
    Size size;                         // in bytes, without a runtime array
    std::vector<Member> members;
  };

  /// What the code may do to the contents. A query of the size is neither.
  struct Access {
    bool read = false;
    bool written = false;
  };

  struct Image {
    Dim dim = Dim::Dim2D;
    bool arrayed = false;
    bool multisampled = false;
    bool depth = false;
    uint32_t format = 0;  // a VkFormat; zero if the shader does not say
    uint32_t texel_type = kNoType;
    std::optional<uint32_t> input_attachment = std::nullopt;
  };

  /// A variable that is bound to descriptors. Several may have the same set and binding.
  struct Binding {
    uint32_t set = 0;
    uint32_t binding = 0;
    bool unassigned = false;  // it has no Binding decoration, which Vulkan requires
    std::string name;         // the variable's, or else its block's
    DescriptorType descriptor_type = DescriptorType::Sampler;
    Size count;
    bool runtime_sized = false;  // the host chooses the count, which is zero here
    uint32_t type = kNoType;     // a buffer's block
    std::optional<Image> image = std::nullopt;
    // These cover all entry points.
    bool used = false;    // statically, as Vulkan defines it
    uint32_t stages = 0;  // VkShaderStageFlags
    Access access;
  };

  /// Push constants, or a shader record.
  struct Block {
    std::string name;
    uint32_t type = kNoType;
    /// The range that holds its members, in multiples of 4 bytes.
    uint32_t offset = 0;
    Size size;
    uint32_t stages = 0;
  };

  /// An input or an output. A block gives one for each member.
  struct Variable {
    std::string name;
    uint32_t type = kNoType;  // without the outer array, if it is `arrayed`
    std::optional<BuiltIn> built_in = std::nullopt;
    std::optional<uint32_t> location = std::nullopt;
    uint32_t component = 0;
    uint32_t index = 0;    // for dual-source blending
    Size locations;        // how many it takes
    uint32_t format = 0;   // the VkFormat of one element or column; zero if there is none
    bool arrayed = false;  // there is one for each vertex or primitive
    bool patch = false;
    uint32_t block = kNoType;  // that it is a member or an array of, unless that is built in
  };

  struct Mode {
    ExecutionMode mode;
    std::vector<uint32_t> operands;  // a constant stands as its value, and a type as its width
  };

  struct Use {
    uint32_t index = 0;  // in `bindings`
    Access access;
  };

  /// Laid out as VkPushConstantRange.
  struct PushConstantRange {
    uint32_t stages = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  struct EntryPoint {
    std::string name;
    ExecutionModel model = ExecutionModel::Vertex;
    uint32_t stage = 0;  // a VkShaderStageFlagBits; zero for a kernel
    std::optional<std::array<Size, 3>> local_size = std::nullopt;
    std::vector<Mode> modes;
    std::vector<Use> bindings;  // those that it statically uses, in order
    std::optional<PushConstantRange> push_constants = std::nullopt;
    std::vector<Variable> inputs;  // by location, and then the built-ins
    std::vector<Variable> outputs;
    Size workgroup_bytes;
  };

  /// One way to meet a requirement. The strings last for ever.
  struct Enable {
    /// Versions and extensions with commas between them, of which any one will do.
    std::string_view provided_by;
    /// If there is one: the feature to turn on, or the property that must have `value`.
    std::string_view structure = {};
    std::string_view member = {};
    std::string_view value = {};
  };

  /// Something that plain Vulkan 1.0 lacks.
  struct Requirement {
    std::string reason;              // a capability, a SPIR-V extension, or a few words
    std::span<const Enable> any_of;  // empty if Vulkan has no such thing
  };

  uint32_t spirv_version = 0;  // 0x10300 for SPIR-V 1.3
  std::vector<EntryPoint> entry_points;
  std::vector<Binding> bindings;  // by set and binding
  std::vector<Block> push_constants;
  std::vector<Block> shader_records;
  std::vector<SpecConstant> constants;  // by id
  std::vector<Type> types;
  std::vector<Requirement> requirements;

  /// Such as "f32x4[8]" or "Node*". Very long ones are shortened.
  std::string type_name(uint32_t type) const;
  /// With the key "file" too, if that is given.
  std::string to_json(std::string_view file = {}) const;
};

/// The layout of a pipeline, gathered from its stages.
struct PipelineLayout {
  /// Laid out as VkDescriptorSetLayoutBinding.
  struct Binding {
    uint32_t binding = 0;
    DescriptorType type = DescriptorType::Sampler;
    uint32_t count = 0;  // zero if it is for the host to choose
    uint32_t stages = 0;
    const void* immutable_samplers = nullptr;
  };

  std::vector<std::vector<Binding>> sets;  // by number, each sorted by binding
  std::vector<Reflection::PushConstantRange> push_constants;

  /// Adds what one of the module's entry points uses. An image and a sampler at one binding become
  /// a combined image sampler. Any other clash of types fails, and leaves the layout as it was.
  Result<void> add(const Reflection& module, const Reflection::EntryPoint& entry_point);
};

struct ReflectorOptions {
  /// Values of specialization constants, as "ID=VALUE" or "NAME=VALUE". Those of a run override
  /// them.
  std::vector<std::string> settings = {};
};

/// Keeps its memory between runs, so reuse it; one for each thread.
class Reflector {
 public:
  explicit Reflector(ReflectorOptions options = {});
  Reflector(Reflector&&) noexcept;
  Reflector& operator=(Reflector&&) noexcept;
  ~Reflector();

  /// Does not validate, and is safe on any words. They need not outlive the call. `given` decides
  /// the sizes; its known bytes play no part.
  Result<Reflection> run(std::span<const uint32_t> words, const Specialization& given = {});

  /// Gives back the memory that is kept between runs.
  void release_memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline Result<Reflection> reflect(std::span<const uint32_t> words,
                                  const Specialization& given = {}) {
  return Reflector().run(words, given);
}

}  // namespace spry

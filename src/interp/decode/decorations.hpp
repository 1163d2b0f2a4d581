// The decorations that bear on what a module computes, or on its interface.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "binary/parsed_module.hpp"

namespace spry::interp {

inline constexpr uint32_t kNone = 0xffffffff;

/// Those of one id or one member.
class Decorated {
 public:
  static constexpr std::array kKept = {
      Decoration::SpecId,         Decoration::Block,
      Decoration::BufferBlock,    Decoration::RowMajor,
      Decoration::ArrayStride,    Decoration::MatrixStride,
      Decoration::BuiltIn,        Decoration::Patch,
      Decoration::Location,       Decoration::Component,
      Decoration::Index,          Decoration::Binding,
      Decoration::DescriptorSet,  Decoration::Offset,
      Decoration::FPRoundingMode, Decoration::NoContraction,
      Decoration::NoSignedWrap,   Decoration::NoUnsignedWrap,
      Decoration::PerVertexKHR,   Decoration::ArrayStrideIdEXT,
      Decoration::OffsetIdEXT,    Decoration::SaturatedConversion,
  };

  bool has(Decoration decoration) const { return present_ >> position(decoration) & 1; }
  /// Its first operand.
  uint32_t get(Decoration decoration, uint32_t otherwise = kNone) const {
    return has(decoration) ? values_[position(decoration)] : otherwise;
  }
  void add(Decoration decoration, uint32_t value);

  /// The others that a driver acts on, each with its first operand or zero.
  std::vector<std::pair<Decoration, uint32_t>> qualifiers;

  /// `kKept.size()` for one that is not kept.
  static constexpr size_t position(Decoration decoration) {
    size_t i = 0;
    while (i < kKept.size() && kKept[i] != decoration) ++i;
    return i;
  }

 private:
  uint32_t present_ = 0;
  std::array<uint32_t, kKept.size()> values_ = {};
};

class Decorations {
 public:
  void read(const binary::ParsedModule& module);

  const Decorated& of(const binary::Instruction& inst) const {
    return rows_[row_of_instruction_[module_->index(inst)]];
  }
  const Decorated& of(const binary::Instruction& type, uint32_t member) const;

 private:
  void add(uint32_t id, uint32_t member, Decoration decoration, uint32_t value);
  void apply_group(uint32_t group, uint32_t id, uint32_t member);

  const binary::ParsedModule* module_ = nullptr;
  std::vector<Decorated> rows_;  // the first is empty
  std::vector<uint32_t> row_of_instruction_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> row_of_member_;
};

}  // namespace spry::interp

#include "specialize/members.hpp"

namespace spry::specialize {
namespace {

/// Descends from a block to a number, and keeps the offset within the type at hand.
class MemberSearch {
 public:
  MemberSearch(const Form& form, uint64_t offset) : form_(form), start_(offset), rest_(offset) {}

  std::optional<Member> run(const Node& variable) {
    for (const Node* type = &arg(form_.nodes[variable.type], 0); type;) {
      if (const uint32_t bytes = scalar_bytes(*type))
        return rest_ < bytes ? std::optional(Member{type, bytes, start_ - rest_}) : std::nullopt;
      const Node* part = descend(*type);
      // Only a pointer may be declared after its user, unless the module is invalid.
      type = part && (part->index < type->index || scalar_bytes(*part)) ? part : nullptr;
    }
    return std::nullopt;
  }

 private:
  const Node& arg(const Node& node, size_t i) const {
    return form_.nodes[i < node.ref_count ? node.refs[i].node : 0];
  }

  static uint32_t scalar_bytes(const Node& type) {
    if (type.op == Op::TypePointer || type.op == Op::TypeUntypedPointerKHR) return 8;
    return type.op == Op::TypeInt || type.op == Op::TypeFloat ? type.word(2) / 8 : 0;
  }

  uint64_t length_of(const Node& type) const {
    if (type.op == Op::TypeVector) return type.word(3);
    return arg(type, 1).op == Op::Constant ? default_bits(arg(type, 1)) : UINT64_MAX;
  }

  bool enter_element(uint32_t stride, uint64_t count) {
    if (stride == 0 || rest_ / stride >= count) return false;
    rest_ %= stride;
    return true;
  }

  const Node* descend(const Node& type) {
    const Node& part = arg(type, 0);
    switch (type.op) {
      case Op::TypeStruct: return enter_member(type);
      case Op::TypeArray:
      case Op::TypeRuntimeArray: return enter_element(type.link, length_of(type)) ? &part : nullptr;
      case Op::TypeVector:
      case Op::TypeVectorIdEXT:
        return enter_element(scalar_bytes(part), length_of(type)) ? &part : nullptr;
      case Op::TypeMatrix: {
        const uint32_t columns = type.word(3);
        const uint32_t rows = part.word(3);
        const Node& number = arg(part, 0);
        const bool is_inside =
            enter_element(layout_.matrix_stride, layout_.row_major ? rows : columns) &&
            enter_element(scalar_bytes(number), layout_.row_major ? columns : rows);
        return is_inside ? &number : nullptr;
      }
      default: return nullptr;
    }
  }

  /// The member that begins last, but not after the offset.
  const Node* enter_member(const Node& type) {
    const Node* found = nullptr;
    for (size_t i = 0; type.link && i < type.ref_count; ++i) {
      const MemberLayout& layout = form_.members[type.link + i];
      if (layout.offset > rest_ || (found && layout.offset < layout_.offset)) continue;
      found = &arg(type, i);
      layout_ = layout;
    }
    if (found) rest_ -= layout_.offset;
    return found;
  }

  const Form& form_;
  uint64_t start_;
  uint64_t rest_;
  MemberLayout layout_;  // of the innermost struct member
};

}  // namespace

std::optional<Member> member_at(const Form& form, const Node& variable, uint64_t offset) {
  return MemberSearch(form, offset).run(variable);
}

}  // namespace spry::specialize

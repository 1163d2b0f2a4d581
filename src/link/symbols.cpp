// Symbol resolution. Of all that have one linkage name, the best definition stands for the others.
#include <unordered_map>

#include "link/program.hpp"

namespace spry::linker {
namespace {

constexpr size_t kMaxErrors = 20;
constexpr int kMaxTypeDepth = 3;  // of a type in a message
constexpr uint32_t kMaxMembers = 8;

/// In the order in which they are preferred.
enum class Strength : uint8_t { Export, Mergeable, Import };

struct Symbol {
  std::string_view name;
  Strength strength;
  Part* part;
  Part* decoration;
};

/// As in the readable IL.
std::string describe(const Program& program, const Part& type, int depth = 0) {
  const auto inner = [&](uint32_t i) {
    return depth == kMaxTypeDepth ? "..." : describe(program, program.operand(type, i), depth + 1);
  };
  const auto list = [&](uint32_t first) {
    std::string text;
    for (uint32_t i = first; program.word(type, i) && i <= first + kMaxMembers; ++i)
      append(text, i == first ? "" : ", ", i == first + kMaxMembers ? "..." : inner(i));
    return text;
  };
  const uint32_t second = program.word(type, 2);
  const uint32_t third = program.word(type, 3);
  switch (type.op) {
    case Op::TypeVoid: return "void";
    case Op::TypeBool: return "bool";
    case Op::TypeInt: return concat(third ? "i" : "u", second);
    case Op::TypeFloat: return concat("f", second);
    case Op::TypeVector:
    case Op::TypeMatrix: return concat("<", third, " x ", inner(2), ">");
    case Op::TypeArray:
      return concat("[", program.word(program.operand(type, 3), 3), " x ", inner(2), "]");
    case Op::TypeStruct: return concat("{", list(2), "}");
    case Op::TypeFunction: return concat(inner(2), "(", list(3), ")");
    case Op::TypePointer:
      return concat("ptr<", grammar::name(grammar::OperandKind::StorageClass, second), ", ",
                    inner(3), ">");
    default: return std::string(grammar::name(type.op));
  }
}

class Resolver {
 public:
  explicit Resolver(Program& program) : program_(program), options_(program.options) {
    for (const Part& part : program.parts) {
      if (part.op != Op::MemoryModel) continue;
      const auto model = AddressingModel(program.word(part, 1));
      has_addresses_ = model == AddressingModel::Physical32 || model == AddressingModel::Physical64;
    }
  }

  Result<void> run() {
    find_symbols();
    for (const Symbol& symbol : symbols_) {
      const Symbol*& best = names_[symbol.name].best;
      if (!best || symbol.strength < best->strength) best = &symbol;
      names_[symbol.name].is_needed |= symbol.strength != Strength::Export;
    }
    bool keeps_linkage = options_.create_library;
    for (const Symbol& symbol : symbols_) keeps_linkage |= resolve(symbol);
    if (error_count_ > kMaxErrors) append(errors_, "\nand ", error_count_ - kMaxErrors, " more");
    if (error_count_) return cannot_link(errors_);

    bool has_entry_point = false;  // without one, only the capability makes a module valid
    for (Part& part : program_.parts) {
      has_entry_point |= part.section == Section::EntryPoints;
      if (part.op == Op::Function && !part.is_dropped && !real_types_.empty()) cast_arguments(part);
    }
    if (has_entry_point && !keeps_linkage) {
      for (Part& part : program_.parts) part.is_dropped |= enables_linkage(part);
    }
    return {};
  }

 private:
  bool enables_linkage(const Part& part) const {
    if (part.op == Op::Capability) return Capability(program_.word(part, 1)) == Capability::Linkage;
    return part.op == Op::Extension &&
           binary::read_string(program_.words_of(part).subspan(1)) == "SPV_KHR_linkonce_odr";
  }

  void find_symbols() {
    for (Part& note : program_.parts) {
      if (note.op != Op::Decorate ||
          program_.word(note, 2) != uint32_t(Decoration::LinkageAttributes))
        continue;
      const Words words =
          program_.words_of(note).first(binary::length_of(program_.words[note.begin]));
      Part& part = program_.parts[program_.ids[words[1]].part];
      if (part.is_dropped || part.id != words[1] || (part.op != Op::Function && !is_variable(part)))
        continue;
      const auto type = LinkageType(words.back());
      symbols_.push_back({binary::read_string(words.subspan(3)),
                          type == LinkageType::Export   ? Strength::Export
                          : type == LinkageType::Import ? Strength::Import
                                                        : Strength::Mergeable,
                          &part, &note});
    }
  }

  /// Gives whether it keeps its decoration.
  bool resolve(const Symbol& symbol) {
    const auto& [best, is_needed] = names_[symbol.name];
    if (symbol.strength == Strength::Import && symbol.strength == best->strength) {
      // The client API provides the built-ins.
      if (program_.decoration(symbol.part->id, Decoration::BuiltIn)) return true;
      if (&symbol == best && !options_.allow_partial_linkage)
        fail(symbol, " is imported by ", origin(symbol), ", but no input exports it");
    }
    if (&symbol != best && symbol.strength == Strength::Export) {
      if (is_needed || options_.create_library)
        fail(symbol, " is exported by both ", origin(*best), " and ", origin(symbol));
    } else if (&symbol != best) {
      merge(symbol, *best);
      return false;
    }
    symbol.decoration->is_dropped = symbol.strength != Strength::Import && !options_.create_library;
    return !symbol.decoration->is_dropped;
  }

  void merge(const Symbol& symbol, const Symbol& best) {
    const Part& wanted = type_of(symbol);
    const Part& real = type_of(best);
    if (program_.resolve(symbol.part->id) == program_.resolve(best.part->id)) return;
    if (&wanted != &real) {
      const bool is_castable = differ_in_pointers_only(wanted, real);
      if (!is_castable || !options_.allow_pointer_mismatch) {
        const std::string first = describe(program_, wanted), second = describe(program_, real);
        return fail(
            symbol, " is ", first, " in ", origin(symbol), ", but ", second, " in ", origin(best),
            first == second ? "; they differ in a decoration, or in a part that is not shown" : "",
            is_castable ? "; --allow-pointer-mismatch takes that" : "");
      }
      real_types_[symbol.part->id] = {&wanted, &real};
    }
    program_.replace(*symbol.part, program_.resolve(best.part->id));
  }

  const Part& type_of(const Symbol& symbol) const {
    return program_.operand(*symbol.part, symbol.part->op == Op::Function ? 4 : 1);
  }

  bool differ_in_pointers_only(const Part& a, const Part& b) const {
    if (a.op != Op::TypeFunction || b.op != a.op || program_.word(a, 2) != program_.word(b, 2))
      return false;
    for (uint32_t i = 3; program_.word(a, i) || program_.word(b, i); ++i) {
      const Part& x = program_.operand(a, i);
      const Part& y = program_.operand(b, i);
      if (&x != &y && !can_cast(x, y)) return false;
    }
    return true;
  }

  /// A logical pointer can be cast only to or from an untyped one.
  bool can_cast(const Part& from, const Part& to) const {
    const auto storage = StorageClass(program_.word(from, 2));
    if (!is_pointer(from) || !is_pointer(to) || storage != StorageClass(program_.word(to, 2)))
      return false;
    return has_addresses_ || storage == StorageClass::PhysicalStorageBuffer ||
           from.op != Op::TypePointer || to.op != Op::TypePointer;
  }

  /// Copies the function to the end of the words, with an OpBitcast for each argument that needs
  /// one.
  void cast_arguments(Part& function) {
    const auto begin = uint32_t(program_.words.size());
    for (uint32_t at = function.begin, length; at < function.end; at += length) {
      length = binary::length_of(program_.words[at]);
      const bool is_call = binary::opcode_of(program_.words[at]) == Op::FunctionCall;
      const auto found = is_call ? real_types_.find(program_.words[at + 3]) : real_types_.end();
      for (uint32_t i = 4; found != real_types_.end() && i < length; ++i) {
        const uint32_t type = program_.word(*found->second.real, i - 1);
        if (type == program_.word(*found->second.wanted, i - 1)) continue;
        const auto cast = uint32_t(program_.ids.size());
        program_.ids.push_back({.part = program_.ids[function.id].part});
        program_.push(binary::first_word(Op::Bitcast, 4));
        for (const uint32_t id : {type, cast, program_.words[at + i]}) program_.push(id, true);
        program_.words[at + i] = cast;
      }
      program_.push_copy(at, at + length);
    }
    function.begin = begin;
    function.end = uint32_t(program_.words.size());
  }

  const std::string& origin(const Symbol& symbol) const { return program_.origin(*symbol.part); }

  template <class... Pieces>
  void fail(const Symbol& symbol, const Pieces&... pieces) {
    if (error_count_++ < kMaxErrors)
      append(errors_, errors_.empty() ? "'" : "\n'", symbol.name, "'", pieces...);
  }

  struct Name {
    const Symbol* best = nullptr;
    bool is_needed = false;  // something is to be replaced by it
  };
  struct Mismatch {
    const Part* wanted;
    const Part* real;
  };

  Program& program_;
  const LinkerOptions& options_;
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, Name> names_;
  std::unordered_map<uint32_t, Mismatch> real_types_;  // by the replaced function's id
  bool has_addresses_ = false;
  std::string errors_;
  size_t error_count_ = 0;
};

}  // namespace

Result<void> resolve_symbols(Program& program) { return Resolver(program).run(); }

}  // namespace spry::linker

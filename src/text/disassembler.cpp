// The public interface: parses what it can of a module, and picks the printer.
#include "spry/text.hpp"
#include "support/strings.hpp"
#include "text/printers.hpp"

namespace spry {

struct Disassembler::State {
  DisassemblerOptions options;
  binary::ParsedModule module;
  std::vector<binary::Damage> damage;
  text::FriendlyNames names;
  text::ReadablePlan plan;
  text::Writer out;

  Result<void> read(binary::Words words) {
    if (Result<void> usable = options.environment.usable(); !usable) return usable;
    if (Result<void> parsed = module.salvage(words, damage); !parsed) return parsed;
    const uint32_t version = module.header().version;
    if (version > options.environment.spirv_version() && version <= binary::kNewestVersion) {
      damage.insert(
          damage.begin(),
          {Error{concat(version_name(version), " is too new for ", options.environment.name()),
                 1}});
    }
    return {};
  }

  bool is_fault(const binary::Damage& found) const {
    return !found.unknown() || !options.allow_unknown;
  }

  std::string print() {
    const text::PrintJob job = {module, damage, options, names, plan, out};
    out.truncate(0);
    // Text takes about four times the bytes, and a buffer that grew would leave its old copies.
    out.room(4 * module.words().size_bytes());
    switch (options.form) {
      case TextForm::Standard: text::print_standard(job); break;
      case TextForm::Readable: text::print_readable(job); break;
      case TextForm::Graph: text::print_graph(job); break;
    }
    return std::string(out.view());
  }
};

Disassembler::Disassembler(DisassemblerOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
}
Disassembler::Disassembler(Disassembler&&) noexcept = default;
Disassembler& Disassembler::operator=(Disassembler&&) noexcept = default;
Disassembler::~Disassembler() = default;

void Disassembler::release_memory() { *this = Disassembler(state_->options); }

Result<void> Disassembler::usable() const { return state_->options.environment.usable(); }

Result<std::string> Disassembler::run(std::span<const uint32_t> words) {
  if (const Result<void> read = state_->read(words); !read) return read.error();
  for (const binary::Damage& damage : state_->damage) {
    if (state_->is_fault(damage)) return damage.error;
  }
  return state_->print();
}

Listing Disassembler::salvage(std::span<const uint32_t> words) {
  if (const Result<void> read = state_->read(words); !read) return {"", {read.error()}};
  Listing listing = {state_->print(), {}};
  for (const binary::Damage& damage : state_->damage) {
    if (state_->is_fault(damage)) listing.faults.push_back(damage.error);
  }
  return listing;
}

Result<std::string> disassemble(std::span<const uint32_t> words, DisassemblerOptions options) {
  return Disassembler(std::move(options)).run(words);
}

}  // namespace spry

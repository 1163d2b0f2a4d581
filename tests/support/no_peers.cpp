// Takes the place of peer.cpp and lavapipe*.cpp where the peers are not installed.
#include "support/lavapipe.hpp"
#include "support/peer.hpp"

namespace spry::test {
namespace {

Error missing() { return {"the peers are not installed: run `tools/setup peers` and configure"}; }

}  // namespace

Result<void> peer::validate(Words, std::string_view, const Flags&) { return missing(); }

Result<void> peer::stays_valid(Words, Words) { return missing(); }

Result<std::vector<uint32_t>> peer::link_library(const std::vector<std::vector<uint32_t>>&) {
  return missing();
}

Result<std::vector<uint32_t>> peer::optimize(Words, const Flags&, std::string_view) {
  return missing();
}

Result<std::vector<uint32_t>> peer::assemble(std::string_view, std::string_view, const Flags&) {
  return missing();
}

Result<std::string> peer::disassemble(Words, const Flags&) { return missing(); }

Result<std::vector<uint32_t>> peer::compile(std::string_view, std::string_view, const Flags&,
                                            std::string_view) {
  return missing();
}

std::optional<Capability> lavapipe::missing_capability(std::span<const uint32_t>) {
  return std::nullopt;
}

Result<lavapipe::Contents> lavapipe::run(std::span<const uint32_t>, const Dispatch&) {
  return missing();
}

Result<lavapipe::Contents> lavapipe::run_stages(const std::vector<std::vector<uint32_t>>&,
                                                const Dispatch&) {
  return missing();
}

}  // namespace spry::test

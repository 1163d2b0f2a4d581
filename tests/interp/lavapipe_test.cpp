// The interpreter against a real driver, on the compute shaders in lavapipe/. Their buffers are in
// set 0. They have defined behaviour, with well-conditioned floats, on the inputs drawn here.
#include "support/lavapipe.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "interp/verify.hpp"
#include "support/peer.hpp"

namespace spry::interp {
namespace {

namespace lavapipe = test::lavapipe;
using Module = std::vector<uint32_t>;

constexpr uint32_t kBindings = 2;
constexpr uint32_t kBufferWords = 65536;

/// With zeros for what the run did not read.
std::vector<uint32_t> initial_words(const Buffer& drawn) {
  std::vector<uint32_t> words(kBufferWords);
  for (uint32_t i = 0; 4 * i < drawn.extent(); ++i) {
    words.at(i) = static_cast<uint32_t>(drawn.read(4 * uint64_t{i}, Format::U32).bits);
  }
  return words;
}

void expect_same_contents(const Buffer& ours, const Buffer& theirs, size_t& compared) {
  for (const auto& [offset, scalar] : ours.entries()) {
    const auto [format, cell] = scalar;
    if (!(cell.flags & kWritten)) continue;
    ASSERT_TRUE(cell.defined()) << "byte " << offset;
    ++compared;
    const uint64_t bits = theirs.read(offset, format).bits;
    if (!is_float(format)) {
      ASSERT_EQ(cell.bits, bits) << "byte " << offset;
      continue;
    }
    const double value = decode_float(format, cell.bits);
    const double tolerance = format == Format::F16 ? kTolerance16 : kTolerance;
    ASSERT_NEAR(value, decode_float(format, bits), tolerance * std::max(1.0, std::fabs(value)))
        << "byte " << offset;
  }
}

void expect_agreement(const Module& module, Inputs inputs) {
  for (uint32_t i = 0; i < kBindings; ++i) inputs.memory[binding(0, i)].size = 4 * kBufferWords;
  // The driver takes long to compile, so one dispatch has some workgroups of each style.
  Outcome outcome;
  for (const Style style : {Style::Small, Style::Signed, Style::Edges, Style::Wide}) {
    inputs.style = style;
    inputs.workgroups[0] += 1;
    outcome = run(module, inputs);
    merge(inputs.memory, outcome.generated);
  }
  ASSERT_EQ(outcome.status, Status::Finished) << outcome.error.to_string();
  lavapipe::Dispatch dispatch = {.specialization = inputs.specialization,
                                 .groups = inputs.workgroups};
  for (uint32_t i = 0; i < kBindings; ++i) {
    dispatch.buffers.push_back({i, initial_words(inputs.memory[binding(0, i)])});
  }
  const auto contents = lavapipe::run(module, dispatch);
  ASSERT_TRUE(contents) << contents.error().message;
  size_t compared = 0;
  for (uint32_t i = 0; i < kBindings; ++i) {
    SCOPED_TRACE("binding " + std::to_string(i));
    expect_same_contents(outcome.memory[binding(0, i)], Buffer((*contents)[i]), compared);
  }
  EXPECT_GT(compared, 0u);
}

/// It follows the width of the host's vectors.
uint32_t subgroup_size_of_lavapipe() {
  const auto module = test::peer::compile(R"(#version 460
      #extension GL_KHR_shader_subgroup_basic : require
      layout(binding = 0) buffer Out { uint size; };
      void main() { size = gl_SubgroupSize; })");
  if (!module) return 0;
  const auto contents = lavapipe::run(*module, {.buffers = {{0, {0}}}});
  return contents ? (*contents)[0][0] : 0;
}

TEST(Lavapipe, AgreesWithTheInterpreter) {
  SPRY_REQUIRE_LAVAPIPE();
  const auto paths = test::list_files(test::source_path("tests/interp/lavapipe"), ".comp");
  ASSERT_FALSE(paths.empty());
  const Inputs inputs = {.specialization = {{0, 5}},

                         .subgroup_size = subgroup_size_of_lavapipe()};
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const auto module = test::peer::compile(test::read_text(path));
    ASSERT_TRUE(module) << module.error().message;
    expect_agreement(*module, inputs);
  }
}

}  // namespace
}  // namespace spry::interp

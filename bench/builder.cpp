// spry's builder beside a plain one. glslang's package exports no spv::Builder to race against.
#include "spry/builder.hpp"

#include <algorithm>
#include <cstdio>

#include "harness.hpp"
#include "plain_builder.hpp"
#include "tests/builder/allocations.hpp"
#include "tests/builder/workload.hpp"

namespace spry::bench {
namespace {

/// Two million of them. Gives the sum of the ids.
template <class B>
uint64_t look_up(B& b) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < 250'000; ++i) {
    const Id integer = b.op_type_int(32, i & 1);
    const Id real = b.op_type_float(32);
    const Id vector = b.op_type_vector(real, 2 + i % 3);
    sum += b.op_type_pointer(StorageClass::Function, vector).value;
    sum += b.constant(integer, i % 512).value;
    sum += b.constant(real, 0.5 * (i % 128)).value;
    sum += b.boolean(i & 2).value;  // and its type
  }
  return sum;
}

/// These give the module's length.
uint64_t build(Builder& b, uint32_t seed) {
  b.reset();
  test::Workload(b).build(seed);
  const auto words = b.finish();
  return words ? words->size() : 0;
}

uint64_t build_plainly(uint32_t seed) {
  PlainBuilder b;
  test::Workload(b).build(seed);
  return b.finish().size();
}

bool builders_agree() {
  Builder ours;
  PlainBuilder plain;
  test::Workload(ours).build(0);
  test::Workload(plain).build(0);
  const auto words = ours.finish();
  if (!words || std::vector(words->begin(), words->end()) != plain.finish()) return false;
  size_t count = 0;
  for (size_t at = 5; at < words->size(); at += (*words)[at] >> 16) ++count;
  std::printf("both make the same module, of %zu instructions\n", count);
  return true;
}

struct Best {
  double seconds = 1e9;
  size_t allocations = 0;
  uint64_t answer = 0;

  void run(const std::function<uint64_t()>& job) {
    const size_t before = test::allocations();
    const double start = thread_seconds();
    answer = job();
    seconds = std::min(seconds, thread_seconds() - start);
    allocations = test::allocations() - before;
  }
};

bool race_builders(const char* title, uint64_t runs, const std::function<uint64_t()>& ours,
                   const std::function<uint64_t()>& plain) {
  Best spry;
  Best peer;
  for (uint64_t i = 0; i < runs; ++i) {
    spry.run(ours);
    peer.run(plain);
  }
  std::printf("%-20s %5.1fx  spry %9.1f us, %3zu allocations; plain %9.1f us, %zu allocations\n",
              title, peer.seconds / spry.seconds, 1e6 * spry.seconds, spry.allocations,
              1e6 * peer.seconds, peer.allocations);
  return spry.answer == peer.answer;
}

template <class Job>
uint64_t sum_of_64(Job job) {
  uint64_t sum = 0;
  for (uint32_t seed = 0; seed < 64; ++seed) sum += job(seed);
  return sum;
}

bool race_all_builders(uint64_t runs) {
  Builder warm;
  const auto plain_one = [] { return build_plainly(0); };
  return builders_agree() &&
         race_builders(
             "2,000,000 lookups", runs,
             [] {
               Builder b;
               return look_up(b);
             },
             [] {
               PlainBuilder b;
               return look_up(b);
             }) &&
         race_builders(
             "one module, cold", 20 * runs,
             [] {
               Builder b;
               return build(b, 0);
             },
             plain_one) &&
         race_builders(
             "one module, warm", 20 * runs, [&] { return build(warm, 0); }, plain_one) &&
         race_builders(
             "64 modules", runs,
             [] {
               Builder b;
               return sum_of_64([&](uint32_t seed) { return build(b, seed); });
             },
             [] { return sum_of_64(build_plainly); });
}

cli::Command builder_subject() {
  auto runs = std::make_shared<uint64_t>(10);
  return {"builder",
          "spry's builder beside one made of std::vector and std::unordered_map",
          {"spry_bench builder"},
          {{"--runs", "N", "Keep the best of N times", runs.get()}},
          [runs] {
            return race_all_builders(*runs) ? cli::kSuccess : cli::fail("the builders disagree");
          }};
}

const Registration builder_registration(builder_subject);

}  // namespace
}  // namespace spry::bench

// Compares the validator's verdicts with those of spirv-val's library.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "spry/validator.hpp"
#include "support/peer.hpp"

namespace spry::test {

/// An environment and switches, as both validators' command lines spell them.
struct Target {
  std::string environment = "spv1.6";
  peer::Flags flags;

  ValidatorOptions options() const;
};

class Comparison {
 public:
  /// spirv-val's verdicts are kept in the file `cache`, if it is named.
  explicit Comparison(std::string cache = {});
  ~Comparison();

  /// Compares the verdicts on the modules below `folder`, and then on `count` mutants of those that
  /// are valid. Small modules are drawn more often, since the oracle is slow.
  void run(const std::string& folder, size_t count, uint64_t seed);

  /// Mutants with the same message from spirv-val, apart from its ids and numbers.
  struct Group {
    size_t size = 0;
    size_t wrong = 0;
    size_t first_wrong = 0;  // its number among all mutants
    std::string example;     // and what it is
    std::vector<uint32_t> words;
  };

  size_t originals = 0;
  size_t mutants = 0;
  size_t invalid_mutants = 0;
  size_t false_accepts = 0;
  size_t false_rejects = 0;
  std::vector<std::string> misjudged_originals;
  std::map<std::string, Group> rejected_by_peer;
  std::map<std::string, Group> rejected_by_spry_alone;  // by spry's message

  /// How many groups there are in which spry accepts all.
  size_t missed_groups() const;
  /// No original is misjudged, no invalid mutant is accepted, and false rejects are under 0.1% of
  /// the mutants.
  bool meets_targets() const;
  std::string report() const;

 private:
  /// Empty if the module is valid, and otherwise the message.
  const std::string& oracle(peer::Words words, size_t target);
  void judge(const std::string& name, const std::vector<uint32_t>& words, size_t target);

  std::string cache_path_;
  std::unordered_map<uint64_t, std::string> cache_;
  std::vector<Validator> validators_;
};

}  // namespace spry::test

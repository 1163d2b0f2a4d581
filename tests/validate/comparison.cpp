#include "validate/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

#include "spry/options.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"
#include "validate/mutation.hpp"

namespace spry::test {
namespace {

/// Strictest first.
const std::vector<Target>& targets() {
  static const std::vector<Target> all = {
      {"vulkan1.3"}, {"vulkan1.3", {"--scalar-block-layout"}}, {"spv1.6"}};
  return all;
}

/// The first line of a message, without what differs between instances of one rule.
std::string rule_of(std::string_view message) {
  std::string out;
  bool in_name = false;
  for (const char c : message.substr(0, message.find('\n'))) {
    in_name = c == '%' || (in_name && (std::isalnum(static_cast<unsigned char>(c)) || c == '_'));
    if (!in_name && !std::isdigit(static_cast<unsigned char>(c))) out += c;
  }
  return out;
}

}  // namespace

ValidatorOptions Target::options() const {
  ValidatorOptions options{Environment(environment)};
  if (const Result<void> set = apply_flags(flags, flags_of(options)); !set)
    throw std::invalid_argument(set.error().message);
  return options;
}

Comparison::Comparison(std::string cache) : cache_path_(std::move(cache)) {
  for (const Target& target : targets()) validators_.emplace_back(target.options());
  std::ifstream in(cache_path_);
  for (uint64_t key = 0; in >> key && in.get();) std::getline(in, cache_[key]);
}

Comparison::~Comparison() {
  if (cache_path_.empty()) return;
  std::ofstream out(cache_path_);
  for (const auto& [key, message] : cache_) out << key << ' ' << message << '\n';
}

const std::string& Comparison::oracle(peer::Words words, size_t target) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  const auto [entry, is_new] = cache_.try_emplace(std::hash<std::string_view>()(bytes) + target);
  if (is_new) {
    const Result<void> verdict =
        peer::validate(words, targets()[target].environment, targets()[target].flags);
    if (!verdict) {
      // The instruction follows on a line that is indented.
      entry->second = verdict.error().message.substr(0, verdict.error().message.find("\n  "));
      std::replace(entry->second.begin(), entry->second.end(), '\n', ' ');
    }
  }
  return entry->second;
}

void Comparison::judge(const std::string& name, const std::vector<uint32_t>& words, size_t target) {
  const std::string& expected = oracle(words, target);
  const Validation verdict = validators_[target].run(words);
  ++mutants;
  invalid_mutants += !expected.empty();
  const bool blocks = std::any_of(verdict.errors.begin(), verdict.errors.end(),
                                  [](const ValidationError& error) { return !error.strict; });
  if (expected.empty() && !blocks) return;
  Group& group = expected.empty() ? rejected_by_spry_alone[rule_of(verdict.error().message)]
                                  : rejected_by_peer[rule_of(expected)];
  ++group.size;
  if (!expected.empty() && !verdict) return;
  ++(verdict ? false_accepts : false_rejects);
  if (group.wrong++ != 0) return;
  group.example = concat(verdict ? expected : verdict.error().to_string(), "\n  mutant ", mutants,
                         " of ", name, " for ", targets()[target].environment);
  group.first_wrong = mutants;
  group.words = words;
}

void Comparison::run(const std::string& folder, size_t count, uint64_t seed) {
  struct Original {
    std::string name;
    std::vector<uint32_t> words;
    size_t target;  // the strictest that it is valid for
  };
  std::vector<Original> valid;
  std::vector<double> weights;  // summed
  for (const std::string& path : list_files(folder, ".spv")) {
    const std::vector<uint32_t> words = read_words(path);
    size_t strictest = targets().size();
    for (size_t target = targets().size(); target-- > 0;) {
      const std::string& expected = oracle(words, target);
      const Validation verdict = validators_[target].run(words);
      if (expected.empty()) strictest = target;
      if (expected.empty() == bool(verdict)) continue;
      misjudged_originals.push_back(concat(path, " for ", targets()[target].environment, ": ",
                                           expected, verdict.to_string()));
    }
    ++originals;
    if (strictest == targets().size()) continue;
    valid.push_back({path, words, strictest});
    weights.push_back((weights.empty() ? 0 : weights.back()) + 1 / std::sqrt(double(words.size())));
  }
  binary::ParsedModule module;
  for (size_t i = 0; i < count && !valid.empty(); ++i) {
    std::mt19937_64 random(seed << 32 | i);
    const double place = double(random() >> 11) * 0x1p-53 * weights.back();
    const Original& original =
        valid[size_t(std::lower_bound(weights.begin(), weights.end(), place) - weights.begin())];
    if (!module.parse(original.words)) continue;  // it is among the misjudged
    judge(original.name, mutate(module, random),
          i % 4 == 3 ? targets().size() - 1 : original.target);
  }
}

size_t Comparison::missed_groups() const {
  return size_t(
      std::count_if(rejected_by_peer.begin(), rejected_by_peer.end(),
                    [](const auto& entry) { return entry.second.wrong == entry.second.size; }));
}

bool Comparison::meets_targets() const {
  return misjudged_originals.empty() && false_accepts == 0 && false_rejects * 1000 < mutants;
}

std::string Comparison::report() const {
  std::string out;
  for (const std::string& line : misjudged_originals) append(out, "misjudged: ", line, "\n");
  for (const auto& [rule, group] : rejected_by_peer) {
    if (group.wrong)
      append(out, "accepted ", group.wrong, " of ", group.size, ": ", group.example, "\n");
  }
  for (const auto& [rule, group] : rejected_by_spry_alone) {
    append(out, "rejected ", group.wrong, ": ", group.example, "\n");
  }
  append(out, originals, " modules, ", misjudged_originals.size(), " misjudged; ", mutants,
         " mutants, ", invalid_mutants, " invalid; ", false_accepts, " false accepts, ",
         false_rejects, " false rejects; ", missed_groups(), " of ", rejected_by_peer.size(),
         " groups missed wholesale\n");
  return out;
}

}  // namespace spry::test

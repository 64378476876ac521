#include "io/scene_json/node_rules.h"

#include <algorithm>

namespace lightproof::internal {
namespace {

bool is_pattern(const std::string& key) { return key.find_first_of("*?") != std::string::npos; }

// In a pattern, * stands for any text, and ? for any one byte.
bool matches(std::string_view pattern, std::string_view name) {
  size_t at = 0;
  std::optional<std::pair<size_t, size_t>> after_star;
  for (size_t i = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = {++at, i};
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[i])) {
      ++at;
      ++i;
    } else if (after_star) {
      at = after_star->first;
      i = ++after_star->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace

std::vector<SurfaceRules> read_node_rules(const JsonValue& entries, const Model& model, const SurfaceRules& of_object,
                                          const ReadRules& read) {
  if (!entries) return {};
  std::vector<std::string> names(model.nodes.size());
  std::ranges::transform(model.nodes, names.begin(), &Node::name);
  const std::set<std::string> known(names.begin(), names.end());
  std::vector<std::string> patterns;
  for (const std::string& key : entries.keys()) {
    entries[key].allow_keys({"hidden", "cast_shadows", "channels", "material"});
    if (known.contains(key)) continue;
    if (!is_pattern(key) || std::ranges::none_of(known, [&](const std::string& name) { return matches(key, name); }))
      entries[key].fail("matches none of the model's nodes. " + suggest(key, {known.begin(), known.end()}));
    patterns.push_back(key);
  }
  // The more particular rule comes later, and so wins.
  std::ranges::stable_sort(patterns, {}, &std::string::size);

  std::vector<SurfaceRules> result;
  for (const Node& node : model.nodes) {
    SurfaceRules rules = node.parent == kNone ? of_object : result[node.parent];
    for (const std::string& pattern : patterns) {
      if (!node.name.empty() && matches(pattern, node.name)) rules = read(entries[pattern], rules);
    }
    result.push_back(entries[node.name] ? read(entries[node.name], rules) : rules);
  }
  return result;
}

}  // namespace lightproof::internal

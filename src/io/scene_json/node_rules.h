// This file reads an object's "nodes": the rules for parts of its model, by node name or pattern.
#pragma once

#include <functional>

#include "io/json_value.h"
#include "io/model.h"

namespace lightproof::internal {

// Returns the rules with the changes that an entry makes.
using ReadRules = std::function<SurfaceRules(const JsonValue& entry, SurfaceRules rules)>;

// Returns the rules for each of the model's nodes. A node starts from its parent's, and a root from `of_object`.
std::vector<SurfaceRules> read_node_rules(const JsonValue& entries, const Model& model, const SurfaceRules& of_object,
                                          const ReadRules& read);

}  // namespace lightproof::internal

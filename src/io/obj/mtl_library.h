// An MtlLibrary finds an OBJ file's material libraries, and the materials that they define.
#pragma once

#include <deque>
#include <unordered_map>

#include "io/model.h"

namespace lightproof::internal {

// Statements stay as text until their material is used, so that a fault in an unused one does not matter.
struct MtlDefinition {
  struct Statement {
    std::string keyword, rest;
    size_t line = 0;
  };

  const Path* file = nullptr;
  std::string name;
  std::vector<Statement> statements;
};

class MtlLibrary {
 public:
  // Each of `lists` is the text of one mtllib statement.
  MtlLibrary(const Path& model, const std::vector<std::string>& lists, const ImportTarget& target);

  // Returns null if no library defines the name, in any case.
  const MtlDefinition* find(const std::string& name) const;
  // Returns null unless the libraries define exactly one material.
  const MtlDefinition* only() const { return definitions_.size() == 1 ? &definitions_.front() : nullptr; }
  const std::vector<std::string>& missing() const { return missing_; }

 private:
  void read(const Path& file);

  std::set<Path> files_;
  std::deque<MtlDefinition> definitions_;
  std::unordered_map<std::string, MtlDefinition*> by_name_, by_loose_name_;
  std::vector<std::string> missing_;
};

}  // namespace lightproof::internal

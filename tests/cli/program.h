// This fixture runs the program as a user runs it.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "io/json_value.h"
#include "support.h"

namespace lightproof::internal {

using testing::AllOf;
using testing::HasSubstr;

class Cli : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, err;
  };

  void SetUp() override {
    folder.write("a.json", R"({"size": [40, 24], "camera": {"position": [0, 2, 4], "look_at": [0, 0, 0]},
      "objects": [{"shape": "plane", "scale": 20}, {"shape": "box"}],
      "lights": [{"type": "sphere", "position": [-2, 2, 1], "radius": 0.1, "intensity": 5, "array": {"count": 8, "step": [0.5, 0, 0]}}]})");
  }

  Result run(const std::string& arguments) const {
    const Path program = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "lightproof";
    const std::string command =
        "cd '" + (folder / "").string() + "' && '" + program.string() + "' " + arguments + " >out.txt 2>err.txt";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), read_file(folder / "out.txt"), read_file(folder / "err.txt")};
  }

  JsonValue compare(const std::string& arguments) const {
    const Result result = run("compare --json " + arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return JsonValue::parse("compare", result.out);
  }

  TemporaryFolder folder;
};

}  // namespace lightproof::internal

#include "api/output_folder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "io/checkpoint_file.h"
#include "io/images/read_image.h"
#include "io/scene_hash.h"

namespace lightproof::internal {
namespace {

constexpr const char* kRecordName = ".lightproof-outputs";
// A command that is killed while it writes a file leaves this as the file's fingerprint.
constexpr const char* kBeingWritten = "being written";

// An EXR starts with the place of each of its rows, so the two ends of a large file are enough to show a change.
std::string fingerprint_of(const Path& path) {
  constexpr uintmax_t kEnd = 1U << 20U;
  const uintmax_t size = std::filesystem::file_size(path);
  if (size <= 2 * kEnd) return hash_text(read_file(path));
  std::string ends(2 * kEnd, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(ends.data(), kEnd).seekg(-std::streamoff{kEnd}, std::ios::end).read(&ends[kEnd], kEnd);
  return hash_text(ends + std::to_string(size));
}

// Returns whether the file is of the kind that Lightproof writes under this name.
bool has_lightproofs_marks(const Path& path) try {
  if (extension_of(path) == ".exr") {
    return path.filename() == "analysis.exr" ? read_image(path, "bias").pixel_count() > 0
                                             : read_header(path).contains("method");
  }
  if (path.filename() == "fixed.json") return read_file(path).find("Lightproof study") != std::string::npos;
  static const std::map<std::string, std::string> marks{{".json", "program_version"},
                                                        {".html", "<title>Lightproof "},
                                                        {".csv", "_low,energy_"},
                                                        {".ini", "[ConsoleVariables]"}};
  return read_file(path).find(marks.at(extension_of(path))) != std::string::npos;
} catch (const std::exception&) {
  return false;
}

// Judges a file that has no record. That is a truth, a file from an earlier release, or one whose folder was copied
// without its hidden files. The file must look like `command`'s work, and so must the report beside it.
bool looks_written_by(const std::string& command, const Path& path) try {
  const Path name = path.filename();
  if (name == "reference.exr" || name == "truth.exr") return read_header(path).contains("recipe");
  if (extension_of(name) == ".checkpoint") return CheckpointReader(path).header().contains("light_totals");
  const auto report =
      nlohmann::json::parse(read_file(path.parent_path() / (command == "sweep" ? "sweep.json" : "report.json")));
  if (!report.contains("program_version") || !report.value("command", "").starts_with("lightproof " + command))
    return false;
  if (name != "realtime.exr") return has_lightproofs_marks(path);
  std::map<std::string, std::string> header = read_header(path);
  return header["scene_hash"] == report.value("scene_hash", "?") && header["method"] == report.value("method", "?");
} catch (const std::exception&) {
  return false;
}

}  // namespace

OutputFolder::OutputFolder(Path folder, std::string command, std::vector<Path> names, bool is_shared)
    : folder_(std::move(folder)),
      command_(std::move(command)),
      names_(std::move(names)),
      record_file_(folder_ / kRecordName, is_shared) {
  if (!record_file_.is_held())
    throw InputError(folder_.string() +
                     ": another lightproof command is writing to this folder; wait for it, or choose another");
  written_ = nlohmann::json::parse(record_file_.read(), nullptr, false);
  if (!written_.is_object() || !std::ranges::all_of(written_, &nlohmann::json::is_object))
    written_ = nlohmann::json::object();
  for (const Path& name : names_) {
    if (const Path inner = folder_ / name.parent_path(); name.has_parent_path() && exists(inner / kRecordName))
      throw InputError(inner.string() + ": is another command's output folder. Move it, or choose another folder");
  }
  check_own(names_);
}

bool OutputFolder::is_own(const Path& name) const {
  const Path path = folder_ / name;
  if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return true;
  const auto entry = written_.find(name.string());
  if (entry == written_.end()) return looks_written_by(command_, path);
  const std::string fingerprint = entry->value("fingerprint", "");
  return entry->value("command", "") == command_ &&
         (fingerprint == kBeingWritten ? has_lightproofs_marks(path) : fingerprint == fingerprint_of(path));
}

void OutputFolder::check_own(const std::vector<Path>& names) const {
  std::set<std::string> others;
  for (const Path& name : names) {
    if (!is_own(name)) others.insert((folder_ / name).string());
  }
  if (others.empty()) return;
  throw InputError(
      fmt::format("{}: not as `lightproof {}` wrote {}, so {} will not be replaced. Move {}, or choose another folder",
                  fmt::join(others, ", "), command_, others.size() == 1 ? "it" : "them",
                  others.size() == 1 ? "it" : "they", others.size() == 1 ? "it" : "them"));
}

void OutputFolder::record(const Path& name, const std::string& fingerprint) {
  written_[name.string()] = {{"command", command_}, {"fingerprint", fingerprint}};
  record_file_.replace(written_.dump(1));
}

void OutputFolder::write(const Path& name, const std::function<void(const Path& path)>& writer) {
  {
    const std::scoped_lock lock(mutex_);
    // The check is repeated, since someone else's file may have appeared during the work.
    check_own({name});
    record(name, kBeingWritten);
    std::filesystem::create_directories((folder_ / name).parent_path());
  }
  writer(folder_ / name);
  const std::scoped_lock lock(mutex_);
  record(name, fingerprint_of(folder_ / name));
}

void OutputFolder::write_text(const Path& name, std::string_view text) {
  write(name, [&](const Path& path) { write_file(path, text); });
}

void OutputFolder::remove_outdated() {
  const nlohmann::json before = written_;
  for (const auto& [text, entry] : before.items()) {
    const Path name = Path(text).lexically_normal();
    const Path path = folder_ / name;
    const bool is_within = name.is_relative() && !name.string().starts_with("..");
    if (!is_within || entry.value("command", "") != command_ || std::ranges::count(names_, name) > 0) continue;
    if (std::filesystem::is_regular_file(path) && entry.value("fingerprint", "") != fingerprint_of(path)) continue;
    std::error_code is_not_empty;
    if (std::filesystem::is_regular_file(path)) std::filesystem::remove(path);
    if (name.has_parent_path()) std::filesystem::remove(path.parent_path(), is_not_empty);
    written_.erase(text);
  }
  record_file_.replace(written_.dump(1));
}

}  // namespace lightproof::internal

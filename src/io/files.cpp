#include "io/files.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cstring>
#include <fstream>
#include <locale>
#include <random>
#include <set>

#include "core/error.h"

namespace lightproof::internal {

namespace fs = std::filesystem;

namespace {

std::string temporary_prefix(const Path& path) {
  return fmt::format(".lightproof-{:08x}-", OIIO::Strutil::strhash(path.filename().string()) & 0xffffffffU);
}

// The name is random, because machines that share a folder may have the same process IDs.
Path temporary_in(const Path& folder, const Path& path) {
  return folder / fmt::format("{}{:08x}", temporary_prefix(path), std::random_device()());
}

std::wstring folded_case(const std::string& name) {
  static const std::locale unicode = [] {
    try {
      return std::locale("C.UTF-8");
    } catch (const std::runtime_error&) {
      return std::locale::classic();
    }
  }();
  std::wstring letters = boost::locale::conv::utf_to_utf<wchar_t>(name);
  for (wchar_t& letter : letters) letter = std::tolower(letter, unicode);
  return letters;
}

// Returns every existing path under `folder` that differs from `relative` at most in case.
std::set<Path> paths_in_any_case(const Path& folder, const Path& relative) {
  std::set<Path> found{relative.is_absolute() ? relative.root_path() : folder};
  for (const Path& part : relative.relative_path()) {
    const std::wstring wanted = folded_case(part.string());
    std::set<Path> deeper;
    for (const Path& parent : found) {
      std::error_code ignored;
      if (fs::exists(parent / part, ignored)) deeper.insert(parent / part);
      for (const fs::directory_entry& entry : fs::directory_iterator(parent.empty() ? "." : parent, ignored)) {
        const std::string name = entry.path().filename().string();
        // Folding drops bytes that are not UTF-8, so the lengths must agree too.
        if (name.size() == part.string().size() && folded_case(name) == wanted) deeper.insert(parent / name);
      }
    }
    found = std::move(deeper);
  }
  return found;
}

}  // namespace

std::string read_file(const Path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("{}: cannot be read: {}", path.string(), error.message()));
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents))) {
    throw InputError(fmt::format("{}: cannot be read: {}", path.string(), std::strerror(errno)));
  }
  return contents;
}

std::string read_text(const Path& path) {
  std::string bytes = read_file(path);
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  const bool big_endian = bytes.starts_with("\xfe\xff");
  if (!big_endian && !bytes.starts_with("\xff\xfe")) return bytes;
  std::u16string units(bytes.size() / 2 - 1, 0);
  for (size_t i = 0; i < units.size(); ++i) {
    const auto byte = [&](bool high) {
      return static_cast<unsigned char>(bytes[2 * i + (high == big_endian ? 2 : 3)]);
    };
    units[i] = static_cast<char16_t>(byte(true) << 8U | byte(false));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string_view bare_name(std::string_view name) {
  name = OIIO::Strutil::strip(name);
  const bool quoted = name.size() >= 2 && name.front() == name.back() && (name.front() == '"' || name.front() == '\'');
  return quoted ? std::string_view(OIIO::Strutil::strip(name.substr(1, name.size() - 2))) : name;
}

Path resolve_beside(const Path& file, std::string relative) {
  std::ranges::replace(relative, '\\', '/');
  const Path bare = bare_name(relative);
  for (const Path& name : {Path(relative), bare}) {
    if (std::error_code ignored; fs::exists(file.parent_path() / name, ignored)) return file.parent_path() / name;
  }
  const std::set<Path> found = paths_in_any_case(file.parent_path(), bare);
  if (found.size() > 1) {
    throw InputError(fmt::format("{}: \"{}\" could be {} or {}; write it in the right case", file.string(),
                                 bare.string(), found.begin()->string(), found.rbegin()->string()));
  }
  return found.empty() ? file.parent_path() / bare : *found.begin();
}

Path find_beside(const Path& file, std::string_view stated) {
  constexpr size_t kLongestPath = 4096;
  for (std::string_view name = bare_name(stated); !name.empty() && name.size() <= kLongestPath;) {
    Path path = resolve_beside(file, std::string(name));
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) return path;
    const size_t separator = name.find_first_of("/\\");
    name.remove_prefix(separator == std::string_view::npos ? name.size() : separator + 1);
  }
  return {};
}

std::string decode_uri(const std::string& uri) {
  std::string name;
  for (size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool escape =
        uri[i] == '%' && i + 2 < uri.size() && std::from_chars(&uri[i + 1], &uri[i + 3], byte, 16).ptr == &uri[i + 3];
    name += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return name;
}

std::string extension_of(const Path& path) { return OIIO::Strutil::lower(path.extension().string()); }

void write_atomically(const Path& path, const std::function<void(const Path& temporary)>& write) {
  // A symbolic link stays a link, and an existing file keeps its permissions.
  const Path target = fs::weakly_canonical(fs::absolute(path));
  const Path temporary = temporary_in(target.parent_path(), target);
  try {
    write(temporary);
    if (std::error_code unsupported; fs::exists(target))
      fs::permissions(temporary, fs::status(target).permissions(), unsupported);
    fs::rename(temporary, target);
  } catch (const std::exception& failure) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", path.string(), failure.what()));
  }
}

void remove_leftovers(const Path& path) {
  const Path target = fs::weakly_canonical(fs::absolute(path));
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(target.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix(target))) fs::remove(entry, ignored);
  }
}

void write_file(const Path& path, std::string_view contents) {
  write_atomically(path, [&](const Path& temporary) {
    std::ofstream out(temporary, std::ios::binary);
    out << contents;
    out.close();
    if (!out) throw std::runtime_error(std::strerror(errno));
  });
}

void check_writable(const Path& path, bool may_create_folders) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(fmt::format("{}: cannot be written: {}", path.string(), cause));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) refuse(error.message());
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("it exists and is not a plain file");
  if (fs::exists(status) && check_write_access(path)) refuse(check_write_access(path).message());
  Path folder = fs::weakly_canonical(fs::absolute(path)).parent_path();
  while (may_create_folders && !fs::exists(folder)) folder = folder.parent_path();
  if (!fs::is_directory(folder)) refuse("there is no folder " + folder.string());
  // Only a trial write is conclusive, since permissions say nothing of read-only or special file systems.
  const Path trial = temporary_in(folder, path);
  const int cause = std::ofstream(trial) << 'x' << std::flush ? 0 : errno;
  fs::remove(trial, error);
  if (cause != 0) refuse(std::strerror(cause));
}

}  // namespace lightproof::internal

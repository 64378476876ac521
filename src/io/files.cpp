#include "io/files.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>

#include "core/error.h"

namespace lightproof {

namespace fs = std::filesystem;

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

Path resolve_beside(const Path& file, std::string relative) {
  std::ranges::replace(relative, '\\', '/');
  return file.parent_path() / relative;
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
  const Path temporary = path.parent_path() / fmt::format(".lightproof-{}-{}", getpid(), path.filename().string());
  try {
    write(temporary);
    fs::rename(temporary, path);
  } catch (const std::exception& failure) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw std::runtime_error(fmt::format("{}: cannot be written: {}", path.string(), failure.what()));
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
  if (fs::exists(path) && !fs::is_regular_file(path)) refuse("it exists and is not a plain file");
  Path folder = fs::absolute(path).parent_path();
  while (may_create_folders && !fs::exists(folder)) folder = folder.parent_path();
  if (!fs::is_directory(folder)) refuse("there is no folder " + folder.string());
  // Only trying tells: permissions say nothing of read-only or special file systems.
  const Path probe = folder / fmt::format(".lightproof-{}", getpid());
  if (!std::ofstream(probe)) refuse(std::strerror(errno));
  fs::remove(probe);
}

}  // namespace lightproof

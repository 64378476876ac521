// These functions read and write whole files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "platform/file_system.h"

namespace lightproof::internal {

// Returns the file's bytes, or throws InputError with the cause.
std::string read_file(const Path& path);

// Returns the file's text as UTF-8. The file is UTF-8, or UTF-16 with a byte-order mark, as Unreal and Windows write.
std::string read_text(const Path& path);

// Returns a name without the blanks and the quotes around it.
std::string_view bare_name(std::string_view name);

// Resolves a path that is written inside `file`. As on Windows, it may have backslashes, and be quoted, padded or in
// the wrong case. Throws InputError if several files differ from it only in case.
Path resolve_beside(const Path& file, std::string relative);

// Returns the file that a model names, or an empty path. Exporters often write a path on the author's machine, so this
// also tries ever shorter endings of the path.
Path find_beside(const Path& file, std::string_view stated);

// Turns each "%20" and the like into its byte.
std::string decode_uri(const std::string& uri);

// Returns the extension in lower case, with its dot.
std::string extension_of(const Path& path);

// `write` fills a temporary file, which replaces `path` only once it is whole.
void write_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);
// Removes the temporary files that a killed write_atomically() left behind. No other process may be writing `path`.
void remove_leftovers(const Path& path);
void write_file(const Path& path, std::string_view contents);

// Throws InputError if write_atomically() is bound to fail. With `may_create_folders`, missing folders are allowed.
void check_writable(const Path& path, bool may_create_folders = false);

}  // namespace lightproof::internal

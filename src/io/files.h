// Whole files, in and out.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "platform/file_system.h"

namespace lightproof::internal {

// Throws InputError, with the cause.
std::string read_file(const Path& path);

// As UTF-8, from UTF-8 or from the UTF-16 that Unreal and Windows write, which starts with a byte-order mark.
std::string read_text(const Path& path);

// A path written inside `file`, perhaps on Windows.
Path resolve_beside(const Path& file, std::string relative);

// Turns each "%20" and the like into its byte.
std::string decode_uri(const std::string& uri);

// With its dot, in lower case.
std::string extension_of(const Path& path);

// `write` fills a temporary file, which replaces `path` only once it is whole.
void write_atomically(const Path& path, const std::function<void(const Path& temporary)>& write);
// Those temporary files, where a writer was killed. No other process may be writing `path`.
void remove_leftovers(const Path& path);
void write_file(const Path& path, std::string_view contents);

// Throws InputError if write_atomically() is bound to fail. With `may_create_folders`, missing ones are no obstacle.
void check_writable(const Path& path, bool may_create_folders = false);

}  // namespace lightproof::internal

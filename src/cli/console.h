// The console prints the library's messages and progress, and the commands' results.
#pragma once

#include <string>
#include <vector>

#include "lightproof/context.h"

namespace lightproof::cli {

// Replaces control characters, so that a name from a file cannot drive the terminal.
std::string printable(std::string_view text);

// Prints each string on standard output, as one printable line.
void print_lines(const std::vector<std::string>& lines);

// These three functions print on standard error.
void tell(std::string_view label, std::string_view message) noexcept;
inline void tell(std::string_view message) { tell("", message); }
inline void warn(std::string_view message) { tell("warning: ", message); }

// Returns a context whose callbacks print. Progress is silent for short work; on a terminal it keeps to one line, and
// in a log it writes a line now and then.
Context console_context();

}  // namespace lightproof::cli

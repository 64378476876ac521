// A checkpoint file holds a line of JSON that identifies the work, then the work's state, then a checksum of both.
#pragma once

#include <fstream>
#include <map>

#include "core/state_stream.h"
#include "io/files.h"

namespace lightproof::internal {

inline constexpr int kCheckpointFormatVersion = 1;

using CheckpointHeader = std::map<std::string, std::string>;

void write_checkpoint(const Path& path, const CheckpointHeader& header, const StateTransfer& state);

class CheckpointReader final : public StateStream {
 public:
  // Throws InputError unless the file is whole, and of a version that this program reads.
  explicit CheckpointReader(const Path& path);

  const CheckpointHeader& header() const { return header_; }
  void transfer_bytes(std::span<std::byte> bytes) override;

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  Path path_;
  std::ifstream in_;
  CheckpointHeader header_;
};

}  // namespace lightproof::internal

#include "io/checkpoint_file.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.h"

namespace lightproof::internal {
namespace {

constexpr std::string_view kSignature = "lightproof checkpoint ";

class CheckpointWriter final : public StateStream {
 public:
  explicit CheckpointWriter(const Path& path) : StateStream(false), out_(path, std::ios::binary) {}

  void transfer_bytes(std::span<std::byte> bytes) override {
    if (bytes.empty()) return;
    checksum_ = libdeflate_crc32(checksum_, bytes.data(), bytes.size());
    if (!out_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)))
      throw std::runtime_error(std::strerror(errno));
  }

  void close() {
    uint32_t checksum = checksum_;
    (*this)(checksum);
    out_.close();
    if (!out_) throw std::runtime_error(std::strerror(errno));
  }

 private:
  std::ofstream out_;
  uint32_t checksum_ = 0;
};

bool ends_in_its_checksum(std::istream& in) {
  // Any bytes that are followed by their own CRC-32 have this CRC-32.
  constexpr uint32_t kResidue = 0x2144df1c;
  std::vector<char> chunk(size_t{1} << 20U);
  uint32_t checksum = 0;
  for (in.seekg(0); in.read(chunk.data(), std::ssize(chunk)).gcount() > 0;)
    checksum = libdeflate_crc32(checksum, chunk.data(), in.gcount());
  in.clear();
  return checksum == kResidue;
}

}  // namespace

void write_checkpoint(const Path& path, const CheckpointHeader& header, const StateTransfer& state) {
  write_atomically(path, [&](const Path& temporary) {
    std::string line = fmt::format("{}{} {}\n", kSignature, kCheckpointFormatVersion, nlohmann::json(header).dump());
    CheckpointWriter writer(temporary);
    writer.transfer_bytes(std::as_writable_bytes(std::span(line)));
    state(writer);
    writer.close();
    flush_to_disk(temporary);
  });
}

CheckpointReader::CheckpointReader(const Path& path) : StateStream(true), path_(path), in_(path, std::ios::binary) {
  if (!in_) fail(std::string("cannot be read: ") + std::strerror(errno));
  std::string signature(kSignature.size(), '\0');
  int version = 0;
  if (!(in_.read(signature.data(), std::ssize(signature)) >> version) || signature != kSignature)
    fail("is not a checkpoint");
  if (version > kCheckpointFormatVersion)
    fail(fmt::format("is of version {}, and this program reads checkpoints up to version {}", version,
                     kCheckpointFormatVersion));
  const std::streampos rest = in_.tellg();
  if (!ends_in_its_checksum(in_)) fail("is damaged or cut short: its checksum is wrong");
  std::string line;
  std::getline(in_.seekg(rest), line);
  header_ = nlohmann::json::parse(line);
}

void CheckpointReader::transfer_bytes(std::span<std::byte> bytes) {
  if (!in_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) fail("ends too soon");
}

void CheckpointReader::fail(const std::string& cause) const { throw InputError(path_.string() + ": " + cause); }

}  // namespace lightproof::internal

#include "io/gltf/gltf_meshopt.h"

#include <meshoptimizer.h>

namespace lightproof::internal {

std::string decode_meshopt(const JsonValue& extension, std::string_view packed) {
  // The codec spends at least one bit on every 128 bytes.
  constexpr size_t kBestRatio = 1024;
  const std::string mode = extension["mode"].choice({"ATTRIBUTES", "TRIANGLES", "INDICES"});
  const std::string filter =
      extension["filter"].choice({"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}, "NONE");
  const size_t count = extension["count"].integer(1, std::numeric_limits<int>::max());
  const size_t stride = extension["byteStride"].integer(2, 256);
  const bool fits_mode = mode == "ATTRIBUTES" ? stride % 4 == 0 : (stride == 2 || stride == 4) && filter == "NONE";
  const bool fits_filter =
      filter == "QUATERNION" ? stride == 8 : stride <= 8 || filter == "NONE" || filter == "EXPONENTIAL";
  if (!fits_mode || !fits_filter) extension["byteStride"].fail("does not suit the mode and the filter");
  if ((mode == "TRIANGLES" && count % 3 != 0) || count * stride > kBestRatio * packed.size())
    extension["count"].fail("does not suit the compressed data");

  std::string bytes(count * stride, '\0');
  int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0)
    extension.fail("its compressed data is damaged");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  if (filter == "COLOR") meshopt_decodeFilterColor(bytes.data(), count, stride);
  return bytes;
}

}  // namespace lightproof::internal

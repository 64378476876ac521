#include "report/packed_planes.h"

#include <OpenImageIO/strutil.h>
#include <libdeflate.h>

#include <memory>

#include "core/parallel.h"

namespace lightproof::internal {

// Red and blue are stored as differences from green. Each code is predicted by the mean of those to its left and above,
// and the residuals' low bytes all come before their high ones, which are nearly all zero.
std::string pack_planes(Int2 size, std::span<const std::span<const float>> planes, Quantiser quantiser) {
  const size_t pixels = planes.front().size();
  const auto width = static_cast<size_t>(size.x);
  std::vector<int16_t> codes(planes.size() * pixels);
  parallel_for(pixels, [&](size_t i) {
    const auto code = [&](size_t plane) {
      return static_cast<int16_t>(
          std::lrint(std::asinh(clamp(planes[plane][i] / quantiser.floor, -1e30f, 1e30f)) / quantiser.step));
    };
    const int16_t base = codes[i] = code(planes.size() / 2);
    if (planes.size() == 1) return;
    codes[pixels + i] = static_cast<int16_t>(code(0) - base);
    codes[2 * pixels + i] = static_cast<int16_t>(code(2) - base);
  });

  std::vector<uint8_t> bytes(2 * codes.size());
  parallel_for(codes.size() / width, [&](size_t row) {
    for (size_t i = row * width; i < (row + 1) * width; ++i) {
      const int above = row == 0 ? 0 : codes[i - width];
      const auto residual = static_cast<int16_t>(codes[i] - ((above + (i == row * width ? above : codes[i - 1])) >> 1));
      const auto folded = static_cast<uint16_t>(residual < 0 ? -2 * residual - 1 : 2 * residual);
      bytes[i] = static_cast<uint8_t>(folded);
      bytes[codes.size() + i] = static_cast<uint8_t>(folded >> 8U);
    }
  });

  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  std::vector<char> deflated(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()));
  deflated.resize(
      libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), deflated.data(), deflated.size()));
  return OIIO::Strutil::base64_encode({deflated.data(), deflated.size()});
}

}  // namespace lightproof::internal

#include "scene/resample.h"

namespace lightproof::internal {
namespace {

// Calls `visit(old index, its share)` for the old texels under new texel `index`, along one axis.
template <class Visit>
void for_each_overlap(int index, int count, int old_count, Visit visit) {
  for (int old = index * old_count / count; old * count < (index + 1) * old_count; ++old) {
    const int overlap = min((old + 1) * count, (index + 1) * old_count) - max(old * count, index * old_count);
    visit(old, static_cast<float>(overlap) / static_cast<float>(old_count));
  }
}

}  // namespace

Texture resampled(const Texture& source, Int2 size) {
  Texture result{.size = size};
  for (int i = 0; i < size.x * size.y; ++i) {
    Float4& mean = result.floats.emplace_back();
    for_each_overlap(i / size.x, size.y, source.size.y, [&](int row, float row_share) {
      for_each_overlap(i % size.x, size.x, source.size.x, [&](int column, float column_share) {
        mean = mean + source.floats[static_cast<size_t>(row) * source.size.x + column] * (row_share * column_share);
      });
    });
  }
  return result;
}

}  // namespace lightproof::internal

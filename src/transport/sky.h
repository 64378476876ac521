// This file evaluates the sky's radiance, and samples directions in proportion to it.
#pragma once

#include <vector>

#include "core/warp.h"
#include "scene/scene.h"
#include "scene/scene_view.h"

namespace lightproof::internal {

// The density is piecewise constant over the lat-long image. The tables are cumulative distributions: one of size.y + 1
// entries picks a row, and one of size.x + 1 entries follows for each row.
struct SkyView {
  Sky sky;
  Int2 size;
  const float* tables = nullptr;

  struct Sample {
    Float3 direction;
    float pdf = 0;
  };

  LP_HD bool shines() const { return tables != nullptr; }

  LP_HD Rgb radiance(const SceneView& scene, const Float3& direction) const {
    if (sky.texture == kNone) return sky.radiance;
    return sky.radiance *
           sample_texture(scene.textures[sky.texture], to_uv(direction), {Wrap::kRepeat, Wrap::kClamp}).xyz;
  }

  LP_HD Sample sample(Float2 u) const {
    const int row = find_interval(tables, size.y, u.y);
    const float* columns = row_table(row);
    const int column = find_interval(columns, size.x, u.x);
    const auto invert = [](const float* table, int cell, int count, float value) {
      return (static_cast<float>(cell) + (value - table[cell]) / (table[cell + 1] - table[cell])) /
             static_cast<float>(count);
    };
    const Float3 direction = lat_long_direction(
        {invert(columns, column, size.x, u.x) - sky.rotation_turns, invert(tables, row, size.y, u.y)});
    return {direction, density(row, column, direction)};
  }

  LP_HD float pdf(const Float3& direction) const {
    const Float2 uv = to_uv(direction);
    return density(min(static_cast<int>(uv.y * static_cast<float>(size.y)), size.y - 1),
                   min(static_cast<int>(uv.x * static_cast<float>(size.x)), size.x - 1), direction);
  }

 private:
  LP_HD const float* row_table(int row) const {
    return tables + size.y + 1 + static_cast<ptrdiff_t>(row) * (size.x + 1);
  }

  LP_HD Float2 to_uv(const Float3& direction) const {
    const Float2 uv = lat_long_uv(direction);
    return {fraction(uv.x + sky.rotation_turns), uv.y};
  }

  LP_HD float density(int row, int column, const Float3& direction) const {
    const float* columns = row_table(row);
    const float share = (tables[row + 1] - tables[row]) * (columns[column + 1] - columns[column]);
    const float sin_polar = max(sqrt(square(direction.x) + square(direction.z)), 1e-7f);
    return share * static_cast<float>(size.x) * static_cast<float>(size.y) / (2 * kPi * kPi * sin_polar);
  }
};

struct SkyTables {
  Int2 size;
  std::vector<float> shares;  // The tables are empty if the scene has no sky.
};

SkyTables tabulate_sky(const Scene& scene);

}  // namespace lightproof::internal

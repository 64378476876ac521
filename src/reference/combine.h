// Making one render of several: more samples of the same pixels, or shards that each hold some of them.
#pragma once

#include "reference/render.h"

namespace lightproof::internal {

// An error that is not known misses any target.
bool misses_target(std::optional<double> relative_error, const Budget& budget);

// What is still to do for `so_far` to meet the budget, if anything. Time is always more time.
std::optional<Budget> remaining_budget(const Budget& budget, const Render& so_far);

// Each round of samples that is added to a render takes its own random numbers.
uint64_t seed_of_round(uint64_t seed, int round);

// `more` must be of the same pixels, and independent.
void add_samples(Render& render, const Render& more);

// Each is zero where another has pixels, so the sum is exact.
void add_shard(Render& render, const Render& shard);

}  // namespace lightproof::internal

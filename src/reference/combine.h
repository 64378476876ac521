// This file combines renders, which are either more samples of the same pixels or shards that each hold some pixels.
#pragma once

#include "reference/render.h"

namespace lightproof::internal {

// An error that is not known misses any target.
bool misses_target(std::optional<double> relative_error, const Budget& budget);

// Returns the work that `so_far` still needs to meet the budget, if any. A time limit always means additional time.
std::optional<Budget> remaining_budget(const Budget& budget, const Render& so_far);

// Each round of samples that is added to a render takes its own random numbers.
uint64_t seed_of_round(uint64_t seed, int round);

// Averages `more` into `render`. It must cover the same pixels, with independent samples.
void add_samples(Render& render, const Render& more);

// Adds a shard to `render`. Each shard is zero where another has pixels, so the sum is exact.
void add_shard(Render& render, const Render& shard);

}  // namespace lightproof::internal

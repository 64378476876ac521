#include "realtime/methods/probes/schedule.h"

#include <algorithm>

namespace lightproof::internal::probes {

UpdateSchedule::UpdateSchedule(const Lattice& lattice, const Settings& settings)
    : lattice_(lattice), settings_(settings) {
  restart();
}

void UpdateSchedule::restart() {
  probes_.assign(lattice_.count(), {0, settings_.fast_samples});
  owed_ = 0;
}

ProbeUpdate UpdateSchedule::take_sample(int index) {
  Probe& probe = probes_[index];
  probe.samples = min(probe.samples + 1, settings_.longest_history);
  const float usual = 1 / static_cast<float>(probe.samples);
  if (probe.fast_step == settings_.fast_samples) return {index, usual};
  const float along = static_cast<float>(probe.fast_step++) / static_cast<float>(settings_.fast_samples - 1);
  return {index, max(usual, mix(settings_.fast_most_weight, settings_.fast_least_weight, along))};
}

std::vector<ProbeUpdate> UpdateSchedule::update_all(bool counts) {
  std::vector<ProbeUpdate> updates(probes_.size());
  for (int i = 0; i < std::ssize(updates); ++i) updates[i] = counts ? take_sample(i) : ProbeUpdate{i, 1};
  return updates;
}

void UpdateSchedule::accelerate_near(const Box<float>& change) {
  const float radius_m = settings_.fast_radius_cm * kMetresPerCm;
  const Int3 low = lattice_.nearest(floor_of(lattice_.place_of(change.low - Float3(radius_m))));
  const Lattice near{.size =
                         lattice_.nearest(floor_of(lattice_.place_of(change.high + Float3(radius_m)))) - low + Int3(1)};
  for (int i = 0; i < near.count(); ++i) {
    const Int3 cell = low + near.cell(i);
    const float share = min(sqrt(distance_squared(change, lattice_.centre(cell))) / radius_m, 1.0f);
    int& step = probes_[lattice_.index(cell)].fast_step;
    step = min(step, static_cast<int>(share * static_cast<float>(settings_.fast_samples)));
  }
}

std::vector<ProbeUpdate> UpdateSchedule::pick(uint32_t seed) {
  owed_ += lattice_.count();
  const int budget = owed_ / settings_.frames_per_update;
  owed_ %= settings_.frames_per_update;
  // The keys put accelerated probes first, and are otherwise random.
  std::vector<std::pair<uint32_t, int>> order(probes_.size());
  for (int i = 0; i < std::ssize(order); ++i)
    order[i] = {(probes_[i].fast_step < settings_.fast_samples ? 0 : 1U << 31U) | mix_bits(seed + i) >> 1U, i};
  if (budget < lattice_.count()) std::ranges::nth_element(order, order.begin() + budget);
  std::vector<ProbeUpdate> updates(budget);
  for (int i = 0; i < budget; ++i) updates[i] = take_sample(order[i].second);
  return updates;
}

}  // namespace lightproof::internal::probes

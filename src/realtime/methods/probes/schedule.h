// The schedule decides which probes to update in a frame, and how much each new sample counts.
#pragma once

#include <vector>

#include "realtime/methods/probes/radiance.h"

namespace lightproof::internal::probes {

class UpdateSchedule {
 public:
  UpdateSchedule(const Lattice& lattice, const Settings& settings);

  // Forgets every sample.
  void restart();
  // Returns an update for every probe. Without `counts`, each sample replaces what its probe holds, and is not counted.
  std::vector<ProbeUpdate> update_all(bool counts);

  // Starts the probes near a change on a ramp from the greatest weight to the least. Farther probes start further down.
  void accelerate_near(const Box<float>& change);
  // Returns a frame's budget of updates. Accelerated probes come first, and the rest are picked at random.
  std::vector<ProbeUpdate> pick(uint32_t seed);

 private:
  struct Probe {
    int samples = 0;
    int fast_step = 0;  // The probe is accelerated until this reaches Settings::fast_samples.
  };

  ProbeUpdate take_sample(int index);

  Lattice lattice_;
  Settings settings_;
  std::vector<Probe> probes_;
  int owed_ = 0;  // Rounding the budget has left this much over, in probes times frames.
};

}  // namespace lightproof::internal::probes

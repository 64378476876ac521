// Which probes to update in a frame, and how much each new sample counts.
#pragma once

#include <vector>

#include "realtime/methods/probes/radiance.h"

namespace lightproof::internal::probes {

class UpdateSchedule {
 public:
  UpdateSchedule(const Lattice& lattice, const Settings& settings);

  // Forgets every sample.
  void restart();
  // Every probe. Without `counts`, the samples replace what they hold, and are not counted.
  std::vector<ProbeUpdate> update_all(bool counts);

  // The probes near a change start on their way from the greatest weight to the least, further along the farther off.
  void accelerate_near(const Box<float>& change);
  // A frame's budget: accelerated probes first, and then any.
  std::vector<ProbeUpdate> pick(uint32_t seed);

 private:
  struct Probe {
    int samples = 0;
    int fast_step = 0;  // it is accelerated until this is Settings::fast_samples
  };

  ProbeUpdate take_sample(int index);

  Lattice lattice_;
  Settings settings_;
  std::vector<Probe> probes_;
  int owed_ = 0;  // what the budget's rounding has left over, in probes times frames
};

}  // namespace lightproof::internal::probes

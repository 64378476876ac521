// Sampling adds batches to films until a budget is spent. Its saved state holds all that decides the next batch, so a
// restored render goes on exactly as it would have.
#pragma once

#include <deque>

#include "reference/render.h"
#include "transport/batch_job.h"
#include "transport/film.h"

namespace lightproof::internal {

// A Part is a share of the image's light that has its own kernel and its own sample count.
struct Part {
  // Runs a kernel on some items of a job.
  using Launch = std::function<void(const BatchJob& job, int item_count)>;

  Film film;
  const World* world = nullptr;
  Launch launch;
  Stream stream = Stream::kReference;
  double share = 1;  // If another part follows, this one gets this share of the time and of the squared target error.
  double least_samples = 0;  // The part's error is not trusted with fewer samples than this.

  bool is_planned = false;
  double work_per_sample = 1;  // This exceeds 1 where a sample takes each light several times.
  double seconds = 0;          // The part's batches have taken this long.
  int tiles_per_launch = 0;
  Buffer<int> tile_order;  // This is empty on the CPU, where the order does not matter.

  int batch_count() const { return film.view().batch_count; }
  double samples_per_batch() const { return film.mean_batch_size() * work_per_sample; }
};

class Sampling {
 public:
  Sampling(const DeviceScene& scene, Viewport viewport, const RenderSettings& settings, Progress progress);

  // Adds a part. The image is the sum of its parts, of which there may be at most two.
  Part& add_part(const World& world, Part::Launch launch, bool with_indirect_layers = false);

  // Restores any saved state, including `own_state`, and runs `work`, which must skip whatever the state says is done.
  // If the monitor stops the render, `work` runs once more with a budget of one sample, so that the image is whole.
  void run(const std::function<void()>& work, StateTransfer own_state = {});

  const Budget& budget() const { return settings_.budget; }
  double seconds() const { return earlier_s_ + clock_.seconds(); }
  // Returns the batch size for a budget of samples, or 1 if the budget does not count samples.
  int batch_size_for_budget() const;

  void name_task(std::string task) { task_ = std::move(task); }
  void restart(Part& part, std::vector<int> batch_sizes) const;
  void restart_evenly(Part& part, int batch_size) const;
  // Plans every part, with each tile's share of the samples set by a pilot, and then samples until done.
  void plan_and_sample();
  // Finishes the current batch, or takes a new one. If the part is not yet planned, the batch is a pilot.
  void add_batch(Part& part, Stream stream, double expected_batches);
  // Adds batches until the budget is spent. The parts advance together, so that the image is balanced whenever it
  // stops. `work_by_tile` has the same meaning as the argument of Film::develop().
  void sample_until_done(std::span<const float> work_by_tile = {});

  Render finish(std::span<const float> work_by_tile = {}) const;

 private:
  struct Outlook {
    double variance = 0;  // This is the mean relative variance so far.
    double wanted_batches = 0;
    bool goes_on = false;
  };

  void plan_by_tile(Part& part, Stream pilot);
  std::vector<double> relative_variances() const;
  std::vector<Outlook> look_ahead() const;
  size_t choose_part(std::span<const Outlook> outlooks) const;
  void transfer(StateStream& state);

  Stopwatch clock_;
  const DeviceScene* scene_;
  Viewport viewport_;
  Tiling tiling_;
  RenderSettings settings_;
  Progress progress_;
  std::deque<Part> parts_;
  Buffer<Counter> ray_count_;
  StateTransfer own_state_;
  std::string task_;
  double earlier_s_ = 0, earlier_rays_ = 0;
  bool was_stopped_ = false;
};

}  // namespace lightproof::internal

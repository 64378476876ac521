// Running a real-time method, and looking into it.
#pragma once

#include "lightproof/scene.h"

namespace lightproof {

// The first of each list is the default.
std::vector<std::string> list_methods();
std::vector<std::string> list_presets();
// These are Unreal's scalability levels, from the lowest.
std::vector<std::string> list_quality_levels();

struct SettingSummary {
  // A guess is a detail of the engine that no source confirms. A sensible engine could have any value in its range.
  struct Guess {
    double low = 0, high = 0;
    std::string cause;  // The guess mainly moves this cause's share of a study's ledger.
    std::string reason;
  };

  std::string name, help;
  std::vector<double> by_preset;  // The values are in the order of list_presets().
  std::optional<Guess> guess;
};
std::vector<SettingSummary> list_settings();

// Settings apply in this order: the preset, the quality level, the console files, `settings`, and the method's own.
struct RealtimeOptions {
  // Settings of the method's own may follow its name, as in "restir:ReSTIR.Neighbours=3,ReSTIR.History=4".
  std::string method = "megalights";
  std::string preset = "ue5.8";
  std::string quality;  // If it is empty, the console files decide.
  std::vector<Path> console_files;
  std::string device_profile;
  std::vector<std::string> settings;  // Each is NAME=VALUE.

  // A run starts without history, and its last frame is its result.
  int frames = 32;
  double frames_per_second = 60;
  uint64_t seed = 0;
  // This is the moment of the last frame. By default the first frame is at time 0.
  std::optional<double> at_s;
  // Only this part of the image is made, with the values that the whole image has there.
  std::optional<Rectangle> crop;
};

// Stage times are medians over the frames. Counts are means over the frames that are results.
struct Costs {
  double frame_ms = 0;  // The G-buffer is left out, since a game has one anyway.
  double rays_per_pixel = 0;
  std::vector<std::pair<std::string, double>> stage_ms;
  std::map<std::string, double> per_pixel, per_frame;
  std::vector<std::string> warnings;  // Each names a limit that the work ran into.
};

struct SimulateOptions {
  RealtimeOptions realtime;
  int runs = 1;
  // If there is an output, the image is written there. With #### in its name, every frame is.
  Path output;
  // The method's debug views join the image as layers, and are also written as PNGs beside an output.
  bool debug = false;
};

struct SimulateResult {
  Image image;  // This is the last frame, averaged over the runs.
  Costs costs;
};

SimulateResult simulate(const Scene& scene, const SimulateOptions& options = {}, const Context& context = {});

// Runs a method a frame at a time. The frames are those that simulate() writes for a sequence, and may go on past
// `options.frames`.
class Simulator {
 public:
  explicit Simulator(const Scene& scene, const RealtimeOptions& options = {}, const Context& context = {});
  Simulator(Simulator&& other) noexcept;
  Simulator& operator=(Simulator&& other) noexcept;
  ~Simulator();

  Image next_frame(bool with_debug_views = false);
  // Starts another run from the first frame, with no history and with independent random numbers.
  void restart();
  // Needs at least one frame.
  Costs costs() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Values are the luminance that leaves the pixel's opaque surface, in cd/m2.
struct ProbedLight {
  std::string name;
  bool reaches = false;  // If it does not, its range, cone, channels or horizon rule it out.
  // A method that chooses among lights by weight gives these two.
  std::optional<double> weight, probability;
  double unshadowed = 0;
  double contribution = 0;  // This is its part in the frame before the filters.
  double truth = 0, truth_variance = 0;
  std::string fate;
};

struct PixelProbe {
  Pixel pixel;  // It is counted in the image as rendered, after r.ScreenPercentage.
  bool has_surface = false;
  // A method may take its lights from a nearby pixel, and may find none near enough.
  std::optional<Pixel> sampled_at;
  double transmittance = 1;         // This share of the surface's light gets through fog and translucent layers.
  double shown = 0;                 // This is the finished pixel's luminance, without emission.
  std::vector<ProbedLight> lights;  // They are in the scene's order.
};

// Says what became of each light at one pixel of a direct method's last frame, beside its true contribution.
PixelProbe probe(const Scene& scene, Pixel pixel, const RealtimeOptions& options = {}, const Context& context = {});

struct BenchmarkOptions {
  RealtimeOptions realtime{.frames = 8};
  int runs = 5;
  bool times_reference = true, times_realtime = true;
};

struct Measurement {
  std::string what;
  double value = 0;
  std::string unit;
};

std::vector<Measurement> benchmark(const Scene& scene, const BenchmarkOptions& options = {},
                                   const Context& context = {});

}  // namespace lightproof

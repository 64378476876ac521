// Fails if an engine's capture of a scene is surely more than 2% too dark or too bright.
#include <iostream>

#include "analysis/statistics.h"
#include "io/images/read_image.h"
#include "io/scene_json/scene_file.h"
#include "reference/render.h"

int main(int argc, char** argv) try {
  using namespace lightproof::internal;
  if (argc != 3) throw std::invalid_argument("usage: engine_test SCENE CAPTURE");
  const Image capture = read_image(argv[2]);
  const Scene scene = load_scene(argv[1], capture.size());
  const DeviceScene on_device(Device(DeviceChoice::kAuto), scene);
  const Render truth = render_direct(on_device, opaque_pass_accelerator(on_device), {.budget = {.target_error = 0.02}});
  const Estimate bias = measure_errors(Signal(truth.image), Signal(capture)).energy_bias;
  std::cout << "energy bias: " << bias.value << '\n';
  return bias.low > 0.02 || bias.high < -0.02 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

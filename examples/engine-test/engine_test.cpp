// This test fails if an engine's capture of a scene is surely more than 2% too dark or too bright.
#include <lightproof/lightproof.h>

#include <iostream>

int main(int argc, char** argv) try {
  using namespace lightproof;
  if (argc != 3) throw InputError("usage: engine_test SCENE CAPTURE");
  const Image capture = Image::read(argv[2]);
  const Scene scene = Scene::load(argv[1], {.size = capture.size()});
  const Image truth = render(scene, {.lighting = Lighting::kDirect}).image;
  const Findings findings = compare(truth, {capture}, {.fail_if = {"abs_energy_bias>0.02"}});
  std::cout << "energy bias: " << findings.report["energy_bias"]["value"].number() << '\n'
            << findings.summary.front() << '\n';
  return findings.passes() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

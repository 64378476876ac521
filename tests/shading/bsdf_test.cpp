#include "shading/bsdf.h"

#include "support.h"

namespace lightproof::internal {
namespace {

Float3 at_cosine(float cosine) { return {safe_sqrt(1 - square(cosine)), 0, cosine}; }

// Each material is as bright as its kind can be.
Surface<float> material(const std::string& kind, float roughness) {
  Surface<float> s{
      .diffuse = Rgb(1), .f0 = Rgb(0.08f), .f90 = 1, .alpha = square(roughness), .layers = {.coat_normal = {0, 0, 1}}};
  if (kind == "matte") s = {.diffuse = Rgb(1)};
  if (kind == "metal") s = {.f0 = Rgb(1), .f90 = 1, .alpha = s.alpha};
  if (kind == "coated")
    s.layers = {.coat_normal = {0, 0, 1}, .coat = 1, .coat_alpha = square(0.8f * roughness + 0.01f)};
  if (kind == "subsurface") {
    s.diffuse = Rgb(0.6f);
    s.layers.subsurface = Rgb(0.4f);
  }
  if (kind.ends_with("glass")) {
    s.layers.glass = kind == "cloudy_glass" ? 0.5f : 1;
    s.layers.glass_tint = Rgb(1);
    s.layers.refracts = kind == "thin_glass" ? 0 : 1;
    s.layers.eta = kind == "inside_glass" ? 1 / 1.5f : 1.5f;
  }
  return s;
}

class EveryBsdf : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EveryBsdf,
                         testing::Values("matte", "plastic", "metal", "coated", "subsurface", "thin_glass",
                                         "solid_glass", "inside_glass", "cloudy_glass"),
                         [](const auto& info) { return info.param; });

// Returns the share of the light from `surface.view` that is scattered. Refraction concentrates radiance by eta^2.
double albedo(const Surface<float>& surface) {
  constexpr int kCount = 6765;
  const Bsdf<float> bsdf(surface);
  double sum = 0;
  for (int i = 0; i < kCount; ++i) {
    const Float2 u{(static_cast<float>(i) + 0.5f) / kCount, (static_cast<float>(i * 4181 % kCount) + 0.5f) / kCount};
    const auto u_lobe = static_cast<float>(std::fmod(i * std::numbers::sqrt2, 1.0));
    const Scattering<float> diffuse = bsdf.evaluate(bsdf.sample_diffuse(u, u_lobe));
    if (diffuse.diffuse_pdf > 0) sum += diffuse.value.diffuse.y / diffuse.diffuse_pdf;
    const Float3 light = bsdf.sample_specular(u, u_lobe);
    const Scattering<float> specular = bsdf.evaluate(light);
    const float spread = light.z < 0 && surface.layers.refracts > 0 ? square(surface.layers.eta) : 1;
    if (specular.specular_pdf > 0) sum += spread * specular.value.specular.y / specular.specular_pdf;
  }
  return sum / kCount;
}

TEST_P(EveryBsdf, MakesNoEnergy) {
  for (const float roughness : {kMinRoughness, 0.15f, 0.3f, 0.6f, 1.0f}) {
    for (const float cosine : {0.02f, 0.1f, 0.3f, 0.6f, 1.0f}) {
      Surface<float> surface = material(GetParam(), roughness);
      surface.view = at_cosine(cosine);
      // The margin allows for the quadrature, which picks among as many as three lobes.
      EXPECT_LE(albedo(surface), 1.003) << "roughness " << roughness << ", cosine " << cosine;
    }
  }
}

TEST_P(EveryBsdf, LosesLittleWhenSmooth) {
  Surface<float> surface = material(GetParam(), kMinRoughness);
  surface.view = at_cosine(0.9f);
  const bool pure =
      GetParam() == "matte" || GetParam() == "metal" || (GetParam().ends_with("glass") && GetParam() != "cloudy_glass");
  EXPECT_GT(albedo(surface), pure ? 0.997 : 0.9);
}

TEST_P(EveryBsdf, IsReciprocal) {
  Uniform random;
  int compared = 0;
  for (int i = 0; i < 2000; ++i) {
    Surface<float> there = material(GetParam(), 0.2f + 0.8f * random());
    there.view = sample_cosine_hemisphere(random.pair());
    const Float3 light = random.direction();
    if (abs(light.z) < 0.02f || there.view.z < 0.02f) continue;
    // The reverse path sees the surface from the light, whose side is then the front.
    const Float3 flip(1, 1, light.z < 0 ? -1 : 1);
    Surface<float> back = there;
    back.view = light * flip;
    const bool refracted = light.z < 0 && there.layers.refracts > 0;
    if (refracted) back.layers.eta = 1 / there.layers.eta;
    const float forwards = Bsdf<float>(there).evaluate(light).value.total().y / abs(light.z);
    const float backwards = Bsdf<float>(back).evaluate(there.view * flip).value.total().y / there.view.z;
    EXPECT_NEAR(forwards * (refracted ? square(there.layers.eta) : 1), backwards, 1e-3 * backwards + 1e-5);
    compared += backwards > 0 ? 1 : 0;
  }
  EXPECT_GT(compared, 500);
}

TEST_P(EveryBsdf, PassesChiSquare) {
  Uniform random;
  for (const float cosine : {0.25f, 0.8f}) {
    Surface<float> surface = material(GetParam(), 0.6f);
    surface.view = at_cosine(cosine);
    const Bsdf<float> bsdf(surface);
    EXPECT_TRUE(directions_follow([&] { return bsdf.sample_specular(random.pair(), random()); },
                                  [&](const Float3& d) { return bsdf.evaluate(d).specular_pdf; }));
    if (cosine > 0.5f) continue;
    EXPECT_TRUE(directions_follow([&] { return bsdf.sample_diffuse(random.pair(), random()); },
                                  [&](const Float3& d) { return bsdf.evaluate(d).diffuse_pdf; }));
  }
}

TEST(Bsdf, GrazingBoundHolds) {
  for (int row = 1; row <= 25; ++row) {
    for (int column = 0; column <= 25; ++column) {
      const float alpha = square(static_cast<float>(row) / 25);
      const float cosine = max(square(static_cast<float>(column) / 25), 1e-3f);
      EXPECT_LE(albedo({.view = at_cosine(cosine), .f90 = 1, .alpha = alpha}), grazing_reflectance_bound(cosine, alpha))
          << "alpha " << alpha << ", cosine " << cosine;
    }
  }
}

TEST(Bsdf, FresnelMatchesKnownValues) {
  EXPECT_NEAR(fresnel_dielectric(1.0f, 1.5f), 0.04, 1e-7);
  // At Brewster's angle only the perpendicular half is reflected: ((n^2 - 1) / (n^2 + 1))^2 / 2.
  EXPECT_NEAR(fresnel_dielectric(std::cos(std::atan(1.5f)), 1.5f), 0.5 * square(1.25 / 3.25), 1e-6);
  EXPECT_FLOAT_EQ(fresnel_dielectric(0.5f, 1 / 1.5f), 1);
}

}  // namespace
}  // namespace lightproof::internal

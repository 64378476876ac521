#include "device/deformer.h"

#include "core/error.h"

namespace lightproof::internal {

Deformer::Deformer(Device device, const Scene& scene, SharedArrays& shared, std::vector<InstanceView>& views)
    : device_(std::move(device)),
      render_from_rest_(device_.allocate<Affine<float>>(scene.joints.size())),
      morph_weights_(device_.allocate<float>(scene.morph_weights.size())) {
  constexpr int kMostVertices = 1 << 28;
  std::vector<DeformationView> instances;
  std::vector<int> first_vertices;
  int vertex_count = 0;
  bool has_tangents = false;
  for (const Instance& instance : scene.instances) {
    if (!instance.deforms()) continue;
    const DeformationView& view = instances.emplace_back(
        deformation_view(scene, instance, std::ref(shared), render_from_rest_.data(), morph_weights_.data()));
    if (view.vertex_count > kMostVertices - vertex_count)
      throw InputError("the scene's characters have more than the limit of " + std::to_string(kMostVertices) +
                       " vertices");
    first_vertices.push_back(std::exchange(vertex_count, vertex_count + view.vertex_count));
    has_tangents = has_tangents || view.tangents != nullptr;
  }
  instances_ = device_.upload(instances);
  first_vertices_ = device_.upload(first_vertices);
  for (Buffer<Float3>* buffer : {&positions_, &previous_positions_, &normals_}) device_.allocate(*buffer, vertex_count);
  device_.allocate(tangents_, has_tangents ? vertex_count : 0);

  auto first = first_vertices.begin();
  for (size_t i = 0; i < views.size(); ++i) {
    if (!scene.instances[i].deforms()) continue;
    InstanceView& view = views[i];
    view.positions = positions_.data() + *first;
    view.previous_positions = previous_positions_.data() + *first;
    if (view.normals != nullptr) view.normals = normals_.data() + *first;
    if (view.tangents != nullptr) view.tangents = tangents_.data() + *first;
    ++first;
  }
}

void Deformer::follow(const Pose& pose) {
  render_from_rest_.write(pose.render_from_rest);
  morph_weights_.write(pose.morph_weights);
  device_.launch(static_cast<int>(positions_.size()),
                 DeformVertices{instances_.data(), first_vertices_.data(), static_cast<int>(instances_.size()),
                                positions_.data(), previous_positions_.data(), normals_.data(), tangents_.data()});
}

}  // namespace lightproof::internal

#include "device/bvh_builder.h"

#include <algorithm>

#include "device/cpu/embree_handles.h"
#include "device/deformation_kernels.h"

namespace lightproof::internal {
namespace {

constexpr unsigned kMaxLeafSize = 4;

// Embree's builder makes a tree of these nodes in its own memory. A node is a leaf if it has items.
struct BuiltNode {
  std::array<Box<float>, 2> boxes;
  std::array<const BuiltNode*, 2> children{};
  std::array<unsigned, kMaxLeafSize> items{};
  size_t item_count = 0;
};

BuiltNode* new_node(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(BuiltNode), alignof(BuiltNode))) BuiltNode;
}

// Bounds the parts of a triangle on either side of a plane: Stich, Friedrich and Dietrich 2009, "Spatial Splits in
// Bounding Volume Hierarchies". The long thin triangles of buildings would otherwise make boxes overlap.
void split_triangle(const RTCBuildPrimitive* whole, unsigned dimension, float position, RTCBounds* left,
                    RTCBounds* right, void* triangles) {
  const BvhTriangle& triangle = static_cast<const BvhTriangle*>(triangles)[whole->primID];
  const std::array corners{Double3(triangle.a), Double3(triangle.b), Double3(triangle.c)};
  const auto axis = static_cast<int>(dimension);
  std::array<Box<float>, 2> sides;
  for (size_t i = 0; i < 3; ++i) {
    const Double3& from = corners[i];
    const Double3& to = corners[(i + 1) % 3];
    if (from[axis] <= position) sides[0].include(Float3(from));
    if (from[axis] >= position) sides[1].include(Float3(from));
    if ((from[axis] - position) * (to[axis] - position) >= 0) continue;
    for (Box<float>& side : sides)
      side.include(Float3(mix(from, to, (position - from[axis]) / (to[axis] - from[axis]))));
  }
  const auto clipped = [&](const Box<float>& side) {
    const Float3 low = max(side.low, Float3(whole->lower_x, whole->lower_y, whole->lower_z));
    const Float3 high = min(side.high, Float3(whole->upper_x, whole->upper_y, whole->upper_z));
    return RTCBounds{low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  };
  *left = clipped(sides[0]);
  *right = clipped(sides[1]);
}

RTCBuildArguments build_arguments(RTCBVH bvh, std::vector<RTCBuildPrimitive>& primitives) {
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.bvh = bvh;
  arguments.maxDepth = kMaxBvhDepth;
  arguments.maxLeafSize = kMaxLeafSize;
  arguments.primitives = primitives.data();
  arguments.primitiveCount = arguments.primitiveArrayCapacity = primitives.size();
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return new_node(allocator);
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i)
      static_cast<BuiltNode*>(node)->children[i] = static_cast<BuiltNode*>(children[i]);
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) {
      const RTCBounds& b = *bounds[i];
      static_cast<BuiltNode*>(node)->boxes[i] = {{b.lower_x, b.lower_y, b.lower_z}, {b.upper_x, b.upper_y, b.upper_z}};
    }
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* items, size_t count,
                            void*) -> void* {
    BuiltNode* leaf = new_node(allocator);
    leaf->item_count = count;
    for (size_t i = 0; i < count; ++i) leaf->items[i] = items[i].primID;
    return leaf;
  };
  return arguments;
}

// Holds several hierarchies over items of one type, laid end to end.
template <class Item>
struct Forest {
  std::vector<BvhNode> nodes;
  std::vector<Item> items;

  // Builds a tree over `source`, and returns the link to its root. A tree that will be refitted must not split.
  int add_tree(const std::vector<Item>& source, const std::vector<Box<float>>& boxes, bool splits) {
    if (source.empty()) return kEmptyLink;
    if (items.size() + 2 * source.size() >= (1U << (31 - kLeafCountBits))) {
      throw std::runtime_error("the scene has too many distinct triangles for the GPU; use the CPU");
    }
    std::vector<RTCBuildPrimitive> primitives;
    primitives.reserve(boxes.size());
    for (const Box<float>& b : boxes) {
      primitives.push_back(
          {b.low.x, b.low.y, b.low.z, 0, b.high.x, b.high.y, b.high.z, static_cast<unsigned>(primitives.size())});
    }
    const EmbreeBuilderHandle builder(rtcNewBVH(embree_device()));
    // Splitting triangles adds to their number.
    primitives.resize(source.size() + (splits ? source.size() / 4 : 0));
    RTCBuildArguments arguments = build_arguments(builder.get(), primitives);
    arguments.primitiveCount = source.size();
    if (splits) {
      arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
      arguments.splitPrimitive = split_triangle;
      arguments.userPtr = const_cast<Item*>(source.data());
    }
    const auto* root = static_cast<const BuiltNode*>(rtcBuildBVH(&arguments));
    check_embree();
    return flatten(*root, source);
  }

  // Adds each node of a tree to the list for its height, and returns the root's height. A leaf's is -1.
  int list_by_height(int link, std::vector<std::vector<int>>& lists) const {
    if (link < 0) return -1;
    const int height =
        1 + max(list_by_height(nodes[link].links[0], lists), list_by_height(nodes[link].links[1], lists));
    if (height == std::ssize(lists)) lists.emplace_back();
    lists[height].push_back(link);
    return height;
  }

  int flatten(const BuiltNode& node, const std::vector<Item>& source) {
    if (node.item_count > 0) {
      const int link = ~static_cast<int>(items.size() << kLeafCountBits | node.item_count);
      for (size_t i = 0; i < node.item_count; ++i) items.push_back(source[node.items[i]]);
      return link;
    }
    const int index = append(nodes, {{BvhBox(node.boxes[0]), BvhBox(node.boxes[1])}});
    const std::array links{flatten(*node.children[0], source), flatten(*node.children[1], source)};
    nodes[index].links = links;
    return index;
  }
};

struct TriangleList {
  std::vector<BvhTriangle> triangles;
  std::vector<Box<float>> boxes;
  Box<float> bounds;

  void add(const GeometrySet& geometry, int instance) {
    for (int i = 0; i < geometry.view(instance).triangle_count; ++i) {
      const BvhTriangle& triangle = triangles.emplace_back(geometry.triangle(instance, i));
      Box<float>& box = boxes.emplace_back();
      for (const Float3& corner : {triangle.a, triangle.b, triangle.c}) box.include(corner);
      bounds.include(box);
    }
  }
};

}  // namespace

Bvh::Bvh(GeometrySet geometry) : geometry_(std::move(geometry)) {
  Forest<BvhTriangle> forest;
  std::vector<std::vector<int>> by_height;
  for (const int instance : geometry_.instances) {
    if (!geometry_.deforms(instance)) continue;
    TriangleList rest;
    rest.add(geometry_, instance);
    placed_.push_back({{instance, forest.add_tree(rest.triangles, rest.boxes, false)}});
    forest.list_by_height(placed_.back().placement.root, by_height);
  }
  deforming_triangles_ = static_cast<int>(forest.items.size());
  for (const std::vector<int>& nodes : by_height) deforming_nodes_.push_back(geometry_.scene->device().upload(nodes));

  TriangleList baked;
  std::map<std::pair<int, bool>, Placed> shapes;
  for (const int instance : geometry_.instances) {
    if (geometry_.deforms(instance)) continue;
    if (geometry_.view(instance).baked) {
      baked.add(geometry_, instance);
      continue;
    }
    const auto [shape, is_new] = shapes.try_emplace(geometry_.shape_key(instance));
    if (is_new) {
      TriangleList mesh;
      mesh.add(geometry_, instance);
      shape->second = {{.root = forest.add_tree(mesh.triangles, mesh.boxes, true)}, mesh.bounds};
    }
    placed_.emplace_back(shape->second).placement.instance = instance;
  }
  view_.baked_root = forest.add_tree(baked.triangles, baked.boxes, true);
  nodes_ = geometry_.scene->device().upload(forest.nodes);
  triangles_ = geometry_.scene->device().upload(forest.items);
  view_.nodes = nodes_.data();
  view_.triangles = triangles_.data();
  place_instances();
}

void Bvh::refit() const {
  const Device& device = geometry_.scene->device();
  device.launch(deforming_triangles_, RefitTriangles{geometry_.scene->view().instances, triangles_.data()});
  for (const Buffer<int>& listed : deforming_nodes_)
    device.launch(2 * static_cast<int>(listed.size()), RefitNodes{listed.data(), triangles_.data(), nodes_.data()});
}

void Bvh::place_instances() {
  refit();
  const Scene& scene = geometry_.scene->scene();
  std::vector<BvhPlacement> placements;
  std::vector<Box<float>> boxes;
  for (const Placed& placed : placed_) {
    const InstanceView& view = geometry_.view(placed.placement.instance);
    if (view.collapsed) continue;
    Box<float> box = view.render_from_object.box(placed.object_bounds);
    if (const Instance& instance = scene.instances[placed.placement.instance]; instance.deforms()) {
      const Box<double> posed = deformed_bounds(scene, geometry_.scene->pose(), instance);
      box = {Float3(posed.low), Float3(posed.high)};
    }
    const Float3 rounding(0x1p-20f * max_component(max(abs(box.low), abs(box.high))));
    placements.push_back(placed.placement);
    boxes.push_back({box.low - rounding, box.high + rounding});
  }
  Forest<BvhPlacement> forest;
  view_.placement_root = forest.add_tree(placements, boxes, false);
  placement_nodes_ = geometry_.scene->device().upload(forest.nodes);
  placements_ = geometry_.scene->device().upload(forest.items);
  view_.placement_nodes = placement_nodes_.data();
  view_.placements = placements_.data();
}

}  // namespace lightproof::internal

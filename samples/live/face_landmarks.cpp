// A detector, a mesh of its best face, and a better mesh from that one, as one network. Only the points and a score are
// read back.

#include "live/face_landmarks.hpp"

#include "texelnet/layers.hpp"

namespace live {
namespace {

namespace tn = texelnet;

constexpr int picture_side = 512;
constexpr int detector_side = 128;
constexpr int shrink = picture_side / detector_side;
constexpr int mesh_side = 192;
constexpr float margin = 1.5F;  // The mesh was trained on crops this much larger than the detector's boxes.

// The mesh draws an upright face on one that lies on its side or its head, and finds that fairly likely. A true face
// gets a logit over 20, and hardly moves from the first mesh to the second.
constexpr float least_logit = 12;
constexpr float most_movement = 0.05F;  // As a part of the crop's side.

// A square around a face, turned so that the eyes are level.
struct Face {
  tn::Value centre;
  tn::Value side;
  tn::Value angle;
  tn::Value logit;
};

struct Mesh {
  tn::Value points;  // In the picture's pixels.
  Face face;         // As those points show it.
};

tn::Value number(tn::Network& network, float value) { return network.constant({{}, {value}}); }

tn::Value channels_last(const tn::Value& picture) { return picture.then(tn::Transpose({0, 2, 3, 1})); }

// The detector has two anchors in each cell of one grid, and then six in each cell of a coarser one.
tn::Tensor anchor_centres() {
  std::vector<float> centres;
  for (const auto& [cell, anchors] : {std::pair(picture_side / 16, 2), std::pair(picture_side / 8, 6)}) {
    for (int y = cell / 2; y < picture_side; y += cell) {
      for (int x = cell / 2; x < picture_side; x += cell) {
        for (int i = 0; i < anchors; ++i) centres.insert(centres.end(), {static_cast<float>(x), static_cast<float>(y)});
      }
    }
  }
  return {{896, 2}, centres};
}

tn::Value slope(tn::Network& network, const tn::Value& left_eye, const tn::Value& right_eye) {
  const tn::Value line = right_eye - left_eye;
  const tn::Value across = line.then(tn::Slice(1, 0, 1)).then(tn::Max(), {number(network, 1)});
  return (line.then(tn::Slice(1, 1, 2)) / across).then(tn::Layer("Atan"));
}

Face best_face(tn::Network& network, const tn::Network& detector, const tn::Value& picture) {
  const tn::Value small = picture.then(tn::AveragePool(shrink).stride(shrink));
  const std::vector<tn::Value> found =
      channels_last(small * number(network, 2) - number(network, 1)).then_all(detector);
  const tn::Value logits = found[1].then(tn::Reshape({-1}));
  const tn::Value best = logits.then(tn::ArgMax(0));

  // A row has the centre's offset from its anchor, the width and the height, and then the eyes and other points.
  const tn::Value row = found[0].then(tn::Reshape({-1, 16})).then(tn::Gather(0), {best}) * number(network, shrink);
  const auto field = [&](int index, int length = 1) { return row.then(tn::Slice(1, index, index + length)); };
  return {.centre = network.constant(anchor_centres()).then(tn::Gather(0), {best}) + field(0, 2),
          .side = field(2).then(tn::Max(), {field(3)}) * number(network, margin),
          .angle = slope(network, field(4, 2), field(6, 2)),
          .logit = logits.then(tn::Gather(0), {best})};
}

// From the crop's pixels back to the picture's.
tn::Value undo_crop(tn::Network& network, const Face& face, const tn::Value& points) {
  const tn::Value offsets = (points / number(network, mesh_side) - number(network, 0.5F)) * face.side;
  const tn::Value cos = face.angle.then(tn::Cos());
  const tn::Value sin = face.angle.then(tn::Sin());
  const tn::Value x_axis = cos.then(tn::Concat(1), {sin});
  const tn::Value y_axis = sin.then(tn::Neg()).then(tn::Concat(1), {cos});
  return face.centre + offsets.then(tn::Slice(1, 0, 1)) * x_axis + offsets.then(tn::Slice(1, 1, 2)) * y_axis;
}

Mesh fit_mesh(tn::Network& network, const tn::Network& mesh, const tn::Value& picture, const Face& face) {
  const tn::Value box = face.centre.then(tn::Concat(1), {face.side, face.side, face.angle});
  const tn::Value crop = picture.then(tn::RotatedCrop(mesh_side, mesh_side), {box});
  // The mesh gives the x, y and depth of each point, and says whether the crop holds a face.
  const std::vector<tn::Value> found = channels_last(crop).then_all(mesh);
  const tn::Value in_crop = found[0].then(tn::Reshape({-1, 3}));
  const auto point = [&](int index) { return in_crop.then(tn::Slice(0, index, index + 1)); };
  const tn::Value points = undo_crop(network, face, in_crop);
  const tn::Value low = points.then(tn::ReduceMin({0}));
  const tn::Value high = points.then(tn::ReduceMax({0}));
  constexpr int left_eye = 33;
  constexpr int right_eye = 263;
  return {points,
          {.centre = (low + high) / number(network, 2),
           .side = (high - low).then(tn::ReduceMax({1})) * number(network, margin),
           .angle = face.angle + slope(network, point(left_eye), point(right_eye)),
           .logit = found[1].then(tn::Reshape({1}))}};
}

}  // namespace

tn::Network face_landmarks(const tn::Network& detector, const tn::Network& mesh) {
  tn::Network network;
  const tn::Value picture = network.input("picture", {1, 3, picture_side, picture_side});
  const Face detected = best_face(network, detector, picture);
  const Mesh rough = fit_mesh(network, mesh, picture, detected);
  const Mesh fine = fit_mesh(network, mesh, picture, rough.face);
  network.output("points", fine.points);

  // Each of the three is positive for a face.
  const tn::Value movement = (fine.points - rough.points).then(tn::Layer("Abs")).then(tn::ReduceMean({0}));
  const tn::Value steadiness = rough.face.side * number(network, most_movement) - movement.then(tn::ReduceSum({1}));
  const tn::Value likeness = fine.face.logit - number(network, least_logit);
  network.output("score", detected.logit.then(tn::Min(), {likeness, steadiness.then(tn::Reshape({1}))}));
  return network;
}

std::vector<tn::picture::Point> find_landmarks(tn::Engine& engine, tn::Source camera) {
  engine.submit(std::vector{camera.fit(tn::Fit::letterbox).antialias()});
  const std::vector<tn::Tensor> outputs = engine.wait();
  if (outputs[1].floats()[0] <= 0) return {};

  const std::span<const float> xy = outputs[0].floats();
  const std::array<float, 6> t = camera.transform(picture_side, picture_side);
  std::vector<tn::picture::Point> points;
  for (std::size_t i = 0; i < xy.size(); i += 2) {
    points.push_back({t[0] * xy[i] + t[1] * xy[i + 1] + t[2], t[3] * xy[i] + t[4] * xy[i + 1] + t[5]});
  }
  return points;
}

}  // namespace live

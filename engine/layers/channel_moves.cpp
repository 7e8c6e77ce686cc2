#include "layers/channel_moves.hpp"

#include <algorithm>

namespace texelnet::layers {
namespace {

// Products with zero that one output may gain. They cost about as much as a pass that moves its channels.
constexpr Index most_idle_products = 128;

constexpr int most_nested_joins = 4;
constexpr int most_traced_steps = 32;
constexpr Index most_traced_channels = 4096;

// One channel of a picture.
struct Plane {
  const Term* source;
  Index channel;
};

using Planes = std::optional<std::vector<Plane>>;

// Follows the channels of one picture back to where they were computed.
class PlaneTracer {
 public:
  explicit PlaneTracer(const Term& picture) : shape_(picture.shape), pixels_(shape_[2] * shape_[3]) {}

  // A term of any shape is seen as a list of planes. It may go through so many concatenations.
  Planes planes_of(const Term& term, int joins, int steps = most_traced_steps) {
    const int scattering_before = scattering_steps;
    if (Planes planes = steps > 0 ? planes_before(term, joins, steps - 1) : std::nullopt) return planes;
    scattering_steps = scattering_before;
    if (term.kind == Term::Kind::concat || term.shape.size() != 4 || term.shape[1].is_open() ||
        !surely_equal(term.shape, Sizes{1, term.shape[1], shape_[2], shape_[3]})) {
      return std::nullopt;
    }
    std::vector<Plane> planes;
    for (Index channel = 0; channel < term.shape[1].fixed(); ++channel) planes.push_back({&term, channel});
    return planes;
  }

  int scattering_steps = 0;  // Those on the way that take slices apart.

 private:
  // The sizes of the axes before those that make up a plane. Nothing unless there are such axes.
  std::optional<Shape> leading_sizes(const Sizes& shape) const {
    for (int axis = rank_of(shape) - 1; axis >= 0; --axis) {
      const Sizes leading(shape.begin(), shape.begin() + axis);
      if (!surely_equal(element_count(shape, axis, rank_of(shape)), pixels_) || leading.is_open()) continue;
      if (element_count(leading) <= most_traced_channels) return leading.fixed();
    }
    return std::nullopt;
  }

  Planes planes_before(const Term& term, int joins, int steps) {
    if (term.must_be_stored) return std::nullopt;
    if (term.kind == Term::Kind::concat) return joins > 0 ? joined_planes(term, joins - 1, steps) : std::nullopt;
    if (term.kind != Term::Kind::remap && !term.keeps_elements()) return std::nullopt;
    if (term.kind != Term::Kind::pointwise && !term.moves_slices()) ++scattering_steps;
    return term.kind == Term::Kind::remap ? moved_planes(term, joins, steps)
                                          : planes_of(*term.operands[0], joins, steps);
  }

  Planes joined_planes(const Term& term, int joins, int steps) {
    const std::optional<Shape> leading = leading_sizes(term.shape);
    if (!leading || term.axis >= rank_of(*leading) || element_count(*leading, 0, term.axis) != 1) return std::nullopt;
    std::vector<Plane> all;
    for (const Term* part : term.operands) {
      const Planes own = planes_of(*part, joins, steps);
      if (!own) return std::nullopt;
      all.insert(all.end(), own->begin(), own->end());
    }
    return all;
  }

  Planes moved_planes(const Term& term, int joins, int steps) {
    const ir::IndexMap& map = term.map;
    std::optional<Shape> to = leading_sizes(term.shape);
    std::optional<Shape> from = leading_sizes(term.operands[0]->shape);
    if (!to || !from || !keeps_planes(term, rank_of(*from), rank_of(*to))) return std::nullopt;
    const Term* lookup = map.lookup_axis >= 0 ? term.operands[1] : nullptr;
    const bool is_listed = lookup != nullptr && lookup->kind == Term::Kind::remap && lookup->operands[0]->value;
    const Planes before = lookup == nullptr || is_listed ? planes_of(*term.operands[0], joins, steps) : std::nullopt;
    if (!before) return std::nullopt;

    // With planes of one pixel, an element's number is its plane's.
    to->resize(term.shape.size(), 1);
    from->resize(term.operands[0]->shape.size(), 1);
    std::vector<Plane> planes;
    Shape position(to->size());
    for (Index i = 0; i < element_count(*to); ++i, advance(position, *to)) {
      Index listed = 0;
      if (is_listed) {
        const Tensor& list = lookup->operands[0]->value;
        listed = static_cast<Index>(FloatReader(list)[lookup->map.source(list.shape(), position)]);
      }
      planes.push_back((*before)[map.source(*from, position, listed)]);
    }
    return planes;
  }

  // Whether a remap leaves each plane as it is, when the planes' axes start at these.
  static bool keeps_planes(const Term& term, int from, int to) {
    const ir::IndexMap& map = term.map;
    const Sizes& input = term.operands[0]->shape;
    const auto is_fine = [&](const ir::Digit& digit) {
      if (digit.from < to) return digit.to < from && !digit.modulus.is_open();
      return digit.to - from == digit.from - to && digit.step == 1 && digit.divisor == 1 && !digit.has_modulus();
    };
    const auto is_of_plane = [&](const ir::Digit& digit) { return digit.from >= to; };
    const Sizes plane(input.begin() + from, input.end());
    return map.edge == ir::Edge::none && !map.looks_up_each_element && map.lookup_axis < from &&
           !map.offsets.is_open() && surely_equal(plane, Sizes(term.shape.begin() + to, term.shape.end())) &&
           surely_equal(Sizes(map.offsets.begin() + from, map.offsets.end()), Sizes(plane.size())) &&
           std::all_of(map.digits.begin(), map.digits.end(), is_fine) &&
           std::count_if(map.digits.begin(), map.digits.end(), is_of_plane) == std::ssize(plane);
  }

  Sizes shape_;
  Size pixels_;
};

// The channels that are needed of each source, side by side. Each part starts at a whole pair of slices of its source.
struct ChannelParts {
  struct Part {
    const Term* source;
    Index first;
    Index end;
  };

  explicit ChannelParts(const std::vector<Plane>& planes) {
    for (const auto& [source, channel] : planes) {
      auto part = find(source);
      if (part == parts.end()) part = parts.insert(part, {source, channel, channel});
      part->first = std::min(part->first, channel / 8 * 8);
      part->end = std::max(part->end, std::min(round_up(channel + 1, 4), source->shape[1].fixed()));
    }
  }

  std::vector<Part>::iterator find(const Term* source) {
    return std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.source == source; });
  }

  // When each part is filled up to a multiple of so many channels. With no plane, it gives the number of all.
  Index position_of(const Plane& plane, Index multiple) const {
    Index position = 0;
    for (const auto& [source, first, end] : parts) {
      if (source == plane.source) return position + plane.channel - first;
      position += round_up(end - first, multiple);
    }
    return position;
  }

  std::vector<const Term*> cut_out(ir::Terms& terms) const {
    std::vector<const Term*> cut;
    for (const auto& [source, first, end] : parts) {
      cut.push_back(terms.crop(source, {0, first, 0, 0}, {1, end - first, source->shape[2], source->shape[3]}));
    }
    return cut;
  }

  std::vector<Part> parts;
};

// The planes of a picture, traced as far back as `suits` allows. Nothing unless that skips so many scattering steps.
template <class Suits>
Planes furthest_planes(const Term& term, int least_scattering, const Suits& suits) {
  const bool is_moved =
      term.kind == Term::Kind::remap || term.kind == Term::Kind::reshape || term.kind == Term::Kind::concat;
  if (!is_moved || term.shape.size() != 4 || !surely_equal(term.shape[0], 1) || term.shape[1].is_open())
    return std::nullopt;
  for (int joins = most_nested_joins; joins >= 0; --joins) {
    PlaneTracer tracer(term);
    Planes planes = tracer.planes_of(term, joins);
    if (!planes || tracer.scattering_steps < least_scattering) break;
    if (suits(ChannelParts(*planes))) return planes;
  }
  return std::nullopt;
}

}  // namespace

const Term* with_plain_channel_moves(ir::Terms& terms, const Term* term) {
  // A lookup branches among the parts for each element, so there should be few.
  const auto has_few = [](const ChannelParts& found) { return found.parts.size() <= 3; };
  const Planes planes = term->kind == Term::Kind::concat ? std::nullopt : furthest_planes(*term, 2, has_few);
  if (!planes) return term;
  const ChannelParts parts(*planes);
  std::vector<Index> picked;
  for (const Plane& plane : *planes) picked.push_back(parts.position_of(plane, 1));
  return terms.gather(terms.concat(parts.cut_out(terms), 1), 1, picked);
}

std::vector<const Term*> fold_channel_moves(ir::Terms& terms, const Term* source, Convolution& convolution,
                                            Index most_parts) {
  if (convolution.groups != 1 || !is_floating(convolution.weights.type())) return {};
  const Index taps = convolution.window.taps();
  const auto is_dense = [&](const ChannelParts& found) {
    return std::ssize(found.parts) <= most_parts &&
           (found.position_of({}, 4) - convolution.inputs) * taps <= most_idle_products;
  };
  const Planes planes = furthest_planes(*source, 1, is_dense);
  if (!planes) return {};

  const ChannelParts parts(*planes);
  const Index multiple = parts.parts.size() > 1 ? 4 : 1;
  const Index inputs = parts.position_of({}, multiple);
  const WeightReader given(convolution);
  std::vector<float> weights(convolution.outputs * inputs * taps);
  for (Index input = 0; input < convolution.inputs; ++input) {
    const Index moved = parts.position_of((*planes)[input], multiple);
    for (Index output = 0; output < convolution.outputs; ++output) {
      for (Index tap = 0; tap < taps; ++tap)
        weights[(output * inputs + moved) * taps + tap] += given(output, input * taps + tap);
    }
  }
  convolution.inputs = inputs;
  convolution.set_plain_weights(std::move(weights));
  for (const ChannelParts::Part& part : parts.parts) convolution.parts.push_back(part.end - part.first);
  return parts.cut_out(terms);
}

}  // namespace texelnet::layers

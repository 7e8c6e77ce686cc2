#include "player/readback.hpp"

#include <algorithm>
#include <cmath>

#include "core/fitting.hpp"
#include "core/text.hpp"
#include "ir/texels.hpp"
#include "player/channel_order.hpp"

namespace texelnet::player {
namespace {

// GL reads back 16 bytes for each texel, whatever the storage.
std::size_t bytes_read(const ir::Layout& layout) { return texel_count(layout.extent()) * 16; }

// It need not start as zeros, which would take as long as the copy.
std::unique_ptr<std::uint32_t[]> room_for(const ir::Layout& layout) {
  return std::unique_ptr<std::uint32_t[]>(new std::uint32_t[bytes_read(layout) / 4]);
}

void read_pages(const Held& held, std::uintptr_t destination) {
  const ir::Layout& layout = held.port->layout;
  const Extent extent = layout.extent();
  for (int page = 0; page < layout.pages(); ++page) {
    const std::uintptr_t start = destination + bytes_read(layout) / layout.pages() * page;
    held.surface->framebuffer(layout, page).read(extent.width, extent.height, reinterpret_cast<void*>(start));
  }
}

Tensor typed(const BoundPort& bound, const Tensor& values) {
  const plan::Port& port = *bound.port;
  require_support(std::isinf(port.exact_up_to) || !first_outside(values, {-port.exact_up_to, port.exact_up_to}),
                  "the output \"", port.name, "\" holds an integer past ", max_exact_integer,
                  ", beyond which the GPU is not exact");
  return (bound.form().is_turned ? with_channels_last(values) : values).cast(port.type);
}

bool needs_reading(const Datum& datum) { return !datum.tensor && datum.held; }

}  // namespace

Tensor read_floats(const Held& held) {
  const BoundPort& port = *held.port;
  if (element_count(port.stored) == 0) return {port.stored, {}};
  const auto texels = room_for(port.layout);
  read_pages(held, reinterpret_cast<std::uintptr_t>(texels.get()));
  held.surface->texture().device().check("running the network");
  return {port.stored, unpack(port.layout, port.grid, texels.get())};
}

Tensor on_host(const Datum& datum) {
  return needs_reading(datum) ? typed(*datum.held.port, read_floats(datum.held)) : datum.tensor;
}

Readback::Readback(const Datum& datum, SpareBuffers& spares) : port_(datum.held.port), spares_(spares) {
  if (!needs_reading(datum) || element_count(port_->stored) == 0) {
    tensor_ = on_host(datum);
    return;
  }
  // Taking the best fit lets every buffer settle at one size.
  const std::size_t bytes = bytes_read(port_->layout);
  const auto misfit = [&](const auto& buffer) {
    return buffer->size() - bytes;
  };  // It wraps for one that is too small.
  const auto best = std::min_element(spares.begin(), spares.end(),
                                     [&](const auto& a, const auto& b) { return misfit(a) < misfit(b); });
  if (best != spares.end()) {
    buffer_ = std::move(*best);
    spares.erase(best);
  } else {
    buffer_ =
        std::make_unique<gl::PixelBuffer>(datum.held.surface->texture().device(), gl::PixelBuffer::Direction::download);
  }
  const bool grows = buffer_->size() < bytes;
  if (grows) buffer_->device().clear_errors();
  buffer_->reserve(bytes);
  const gl::PixelBuffer::Binding binding(*buffer_);
  read_pages(datum.held, 0);
  if (grows) buffer_->device().check(text("reading the output \"", port_->port->name, "\" back").c_str());
}

Readback::~Readback() {
  if (buffer_) spares_.push_back(std::move(buffer_));
}

Tensor Readback::finish_floats() const {
  if (!buffer_) return tensor_.cast(DataType::float32);
  const auto texels = room_for(port_->layout);
  buffer_->read({reinterpret_cast<std::byte*>(texels.get()), bytes_read(port_->layout)});
  return {port_->stored, unpack(port_->layout, port_->grid, texels.get())};
}

Tensor Readback::finish() const { return buffer_ ? typed(*port_, finish_floats()) : tensor_; }

}  // namespace texelnet::player

#pragma once

#include <cstddef>
#include <span>

#include "gl/device.hpp"

namespace texelnet::gl {

// A point in a context's commands. The device must outlive it.
class Fence {
 public:
  explicit Fence(Device& device);
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence() { device_.discard(sync_); }

  // Whether the GPU has passed it. It does not wait.
  bool passed() const;

  // Holds back the later commands of `other`, which shares objects with the fence's device, until then.
  void precede(const Device& other) const;

 private:
  Device& device_;
  Sync sync_;
};

// Whether an upload sends the last row of each image in a call of its own: see Workarounds::upload_last_row_apart.
enum class LastRow { with_the_rest, apart };

// Calls `upload(first_row, rows)` until all the rows of one image are sent.
template <class Upload>
void upload_rows(int height, LastRow last_row, const Upload& upload) {
  const int together = last_row == LastRow::apart ? height - 1 : height;
  if (together > 0) upload(0, together);
  if (together < height) upload(together, 1);
}

// Memory that the GPU copies texels from or to in its own time.
class PixelBuffer : public Object {
 public:
  enum class Direction { upload, download };

  // While this lives, the addresses given to uploads or reads are offsets into the buffer.
  class Binding {
   public:
    explicit Binding(const PixelBuffer& buffer);
    Binding(const Binding&) = delete;
    Binding& operator=(const Binding&) = delete;
    ~Binding();

   private:
    const PixelBuffer& buffer_;
  };

  PixelBuffer(Device& device, Direction direction);

  // Makes room for at least `size` bytes.
  void reserve(std::size_t size);
  std::size_t size() const { return size_; }

  void write(std::span<const std::byte> bytes);

  // Waits until the buffer has been written.
  void read(std::span<std::byte> bytes) const;

 private:
  Enum target_;
  std::size_t size_ = 0;
};

}  // namespace texelnet::gl

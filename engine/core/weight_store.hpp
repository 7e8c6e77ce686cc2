#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace texelnet {

class StoredElements;

namespace detail {

// Holds a model's weights outside the process's memory, in numbered pieces. A page's is the GPU: see "Shared
// weights" in docs/architecture.md. It and its tensors are for one thread.
class WeightStore {
 public:
  virtual ~WeightStore() = default;

  // The same model always gives the same pieces, so loading it again brings back any that have gone.
  virtual void write(int piece, std::span<const std::byte> bytes) = 0;

  // False if the piece has gone.
  virtual bool read(int piece, std::span<std::byte> bytes) = 0;

  // The engine that is being built has the piece in its plan now, and expects not to read it again. Others still may.
  virtual void spend(int piece) = 0;

  // Nothing can read it again.
  virtual void drop(int piece) = 0;

 private:
  friend StoredElements;

  // Only these may have pieces in memory, the latest to fetch one first. A matrix has codes, scales and zero points.
  std::array<StoredElements*, 3> latest_read_{};
};

}  // namespace detail
}  // namespace texelnet

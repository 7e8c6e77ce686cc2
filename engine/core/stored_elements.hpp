#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/summary.hpp"
#include "core/weight_store.hpp"

namespace texelnet {

// A tensor's elements while they lie in a WeightStore. Pieces are fetched as they are read, and few are kept.
class StoredElements {
 public:
  static constexpr Index piece_bytes = 1 << 18;

  // It takes as many of the store's pieces as `length` bytes need, from `first_piece` on.
  StoredElements(std::shared_ptr<detail::WeightStore> store, int first_piece, DataType type, Index length);
  ~StoredElements();
  StoredElements(const StoredElements&) = delete;
  StoredElements& operator=(const StoredElements&) = delete;

  // Takes the next bytes. Each piece goes to the store as soon as it is full.
  void append(std::span<const std::byte> bytes);

  // Of real numbers. It is taken as they arrive.
  const Summary& summary() const { return summary_; }

  // The element that starts at this byte, until the next read from the store.
  const std::byte* at(Index offset);

  // Takes all the elements out of the store for good, for code that wants them side by side.
  const Tensor& take_out();

  bool was_read() const { return reads_ > 0; }
  void forget_reads() { reads_ = reads_at_last_fetch_ = 0; }
  void free_fetched();
  void spend();

 private:
  Index piece_count() const { return std::ssize(fetched_); }
  Index size_of_piece(Index piece) const { return std::min(piece_bytes, length_ - piece * piece_bytes); }
  void read(Index piece, std::span<std::byte> bytes) const;
  void make_room();
  void drop();

  std::shared_ptr<detail::WeightStore> store_;
  int first_piece_;
  DataType type_;
  Index length_;
  Summary summary_;

  std::vector<std::byte> arriving_;
  int pieces_written_ = 0;

  std::vector<std::vector<std::byte>> fetched_;  // For each piece. Empty unless it is in memory.
  std::vector<Index> fetch_order_;               // Of those that are, the oldest first.
  Index fetches_ = 0;                            // Since it last had no piece in memory.
  Index reads_ = 0;
  Index reads_at_last_fetch_ = 0;
  Tensor taken_out_;
};

}  // namespace texelnet

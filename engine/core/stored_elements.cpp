#include "core/stored_elements.hpp"

#include <algorithm>
#include <utility>

#include "core/data_type.hpp"
#include "core/elements.hpp"
#include "core/text.hpp"

namespace texelnet {
namespace {

// A reader that goes through a tensor in order needs only its latest few pieces.
constexpr std::size_t pieces_kept_in_order = 8;

// One that asks for a new piece sooner than this is going down a matrix's columns, and will be back for the old ones.
constexpr Index fewest_reads_in_order = StoredElements::piece_bytes / 16;

}  // namespace

StoredElements::StoredElements(std::shared_ptr<detail::WeightStore> store, int first_piece, DataType type, Index length)
    : store_(std::move(store)),
      first_piece_(first_piece),
      type_(type),
      length_(length),
      fetched_(ceil_div(length, piece_bytes)) {}

StoredElements::~StoredElements() {
  drop();
  std::replace(store_->latest_read_.begin(), store_->latest_read_.end(), this, static_cast<StoredElements*>(nullptr));
}

void StoredElements::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto size = static_cast<std::size_t>(size_of_piece(pieces_written_));
    const auto part = bytes.first(std::min(bytes.size(), size - arriving_.size()));
    arriving_.reserve(size);
    arriving_.insert(arriving_.end(), part.begin(), part.end());
    bytes = bytes.subspan(part.size());
    if (arriving_.size() < size) return;

    const std::vector<std::byte> piece = std::exchange(arriving_, {});
    const auto count = static_cast<Index>(size / size_of(type_));
    if (is_floating(type_)) summary_ = summary_.joined(summarise(Tensor::from_bytes(type_, {count}, piece)));
    store_->write(first_piece_ + pieces_written_++, piece);
  }
}

const std::byte* StoredElements::at(Index offset) {
  ++reads_;
  const Index piece = offset / piece_bytes;
  if (fetched_[piece].empty()) {
    if (taken_out_) return &detail::TensorAccess::packed(taken_out_)[offset];
    make_room();
    std::vector<std::byte> bytes(size_of_piece(piece));
    read(piece, bytes);
    fetched_[piece] = std::move(bytes);
    fetch_order_.push_back(piece);
  }
  return &fetched_[piece][offset % piece_bytes];
}

void StoredElements::make_room() {
  StoredElements* displaced = this;
  for (StoredElements*& latest : store_->latest_read_) {
    std::swap(latest, displaced);
    if (displaced == this) break;
  }
  if (displaced != this && displaced != nullptr) displaced->free_fetched();

  const bool is_in_order = reads_ - std::exchange(reads_at_last_fetch_, reads_) >= fewest_reads_in_order;
  const bool is_second_sweep = ++fetches_ > piece_count();  // A third may follow, as for Winograd's transforms.
  if (!is_in_order || is_second_sweep || fetch_order_.size() < pieces_kept_in_order) return;
  fetched_[fetch_order_.front()] = std::vector<std::byte>();
  fetch_order_.erase(fetch_order_.begin());
}

void StoredElements::read(Index piece, std::span<std::byte> bytes) const {
  if (!store_->read(first_piece_ + static_cast<int>(piece), bytes))
    fail(ErrorCode::context_lost, "the model's weights are no longer on the GPU");
}

const Tensor& StoredElements::take_out() {
  if (taken_out_) return taken_out_;
  free_fetched();
  const Index count = length_ / static_cast<Index>(size_of(type_));
  taken_out_ = detail::TensorAccess::filled_by(type_, {count}, [&](std::span<std::byte> bytes) {
    for (Index piece = 0; piece < piece_count(); ++piece)
      read(piece, bytes.subspan(piece * piece_bytes, size_of_piece(piece)));
  });
  drop();
  return taken_out_;
}

void StoredElements::free_fetched() {
  for (const Index piece : fetch_order_) fetched_[piece] = std::vector<std::byte>();
  fetch_order_.clear();
  fetches_ = 0;
}

void StoredElements::spend() {
  for (int piece = 0; piece < pieces_written_; ++piece) store_->spend(first_piece_ + piece);
}

void StoredElements::drop() {
  while (pieces_written_ > 0) store_->drop(first_piece_ + --pieces_written_);
}

Summary summarise(const Tensor& tensor) {
  const StoredElements* stored = detail::TensorAccess::stored(tensor);
  if (stored != nullptr && is_floating(tensor.type())) return stored->summary();
  const FloatReader values(tensor);
  return summarise(std::ssize(tensor), [&](Index i) { return values[i]; });
}

}  // namespace texelnet

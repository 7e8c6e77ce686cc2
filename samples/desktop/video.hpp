#pragma once

#include <memory>

#include "picture/picture.hpp"

namespace sample {

// Raw RGB frames from standard input. A thread keeps the newest, so that a slow viewer skips frames and never lags.
class Video {
 public:
  Video(int width, int height);

  // Waits for a frame. Throws if the input ends first.
  texelnet::picture::Picture first_frame();

  // Returns false if none has come since the last.
  bool take_newest(texelnet::picture::Picture& frame);

  bool has_ended() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace sample

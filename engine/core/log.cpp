#include "core/log.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>

#include "core/system/process.hpp"
#include "texelnet/log.hpp"

namespace texelnet {
namespace {

// In the order of LogTag.
constexpr std::array tag_names{"model", "compilation", "execution", "backend", "gl"};

// One bit for each tag. `problem` is set if a word is none of them.
unsigned parse_tags(const std::string& list, std::string& problem) {
  unsigned bits = 0;
  for (const std::string& word : split(list, ", :")) {
    const std::size_t tag = std::find(tag_names.begin(), tag_names.end(), word) - tag_names.begin();
    if (word == "all") {
      bits = ~0U;
    } else if (tag < tag_names.size()) {
      bits |= 1U << tag;
    } else {
      problem = text("\"", word, "\" is not a log tag; the tags are: all, ",
                     join({tag_names.begin(), tag_names.end()}, ", "));
    }
  }
  return bits;
}

void default_sink(const std::string& tag, const std::string& message) {
  write_system_log(text("[", tag, "] ", message));
}

struct Log {
  Log() {
    std::string problem;
    tags = parse_tags(environment("TEXELNET_LOG"), problem);
    if (!problem.empty()) default_sink("TEXELNET_LOG", problem);
  }

  std::atomic<unsigned> tags;
  std::recursive_mutex mutex;
  LogSink sink = default_sink;
};

// Never destroyed, since other threads and static objects may log while the process ends.
Log& the_log() {
  static Log* const instance = new Log();
  return *instance;
}

}  // namespace

bool is_logged(LogTag tag) { return (the_log().tags >> static_cast<int>(tag) & 1U) != 0; }

void send_to_log(LogTag tag, std::initializer_list<Piece> pieces) noexcept {
  try {
    const std::lock_guard lock(the_log().mutex);
    the_log().sink(tag_names[static_cast<int>(tag)], message_of(pieces));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a sink that fails must not fail the work that was logged.
  }
}

void set_log_tags(const std::string& tags) {
  std::string problem;
  const unsigned bits = parse_tags(tags, problem);
  require(problem.empty(), problem);
  the_log().tags = bits;
}

void set_log_sink(LogSink sink) {
  const std::lock_guard lock(the_log().mutex);
  the_log().sink = sink ? std::move(sink) : default_sink;
}

}  // namespace texelnet

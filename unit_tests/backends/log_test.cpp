#include <set>

#include "support/support.hpp"

namespace texelnet::test {
namespace {

using Tags = std::set<std::string>;

class Logging : public testing::Test {
 protected:
  ~Logging() override {
    set_log_tags("");
    set_log_sink({});
  }

  // The tags that making a context and running a network log under.
  static Tags logged_with(const std::string& tags) {
    const auto seen = std::make_shared<Tags>();
    set_log_sink([seen](const std::string& tag, const std::string&) { seen->insert(tag); });
    set_log_tags(tags);
    Engine(network_of(Relu(), {ramp({2})})).run({ramp({2})});
    return *seen;
  }
};

TEST_F(Logging, SendsTheChosenTagsToTheSink) {
  EXPECT_EQ(logged_with(""), Tags());
  EXPECT_EQ(logged_with("all"), (Tags{"model", "compilation", "execution", "backend", "gl"}));
  EXPECT_EQ(logged_with("model, gl:execution"), (Tags{"model", "gl", "execution"}));
}

TEST_F(Logging, RefusesAnUnknownTag) {
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"chatter", "compilation"}, [] { set_log_tags("gl,chatter"); }));
}

TEST_F(Logging, SurvivesASinkThatThrows) {
  set_log_sink([](const std::string&, const std::string&) { throw std::runtime_error("the disk is full"); });
  set_log_tags("all");
  EXPECT_EQ(values_of(Engine(network_of(Neg(), {ramp({2})}), Options().backends("reference")).run({ramp({2})})[0])[1],
            -1);
}

}  // namespace
}  // namespace texelnet::test

#include <gtest/gtest.h>

#include <string>

#include "models/class_names.hpp"

namespace texelnet::models {
namespace {

using namespace std::string_literals;
using testing::IsSubstring;

// The names of the first classes with bars between them, or else the error.
std::string named(const std::string& text, const Classes& classes, std::size_t shown = 4) {
  try {
    const ClassNames names(parse_labels(text, "labels.txt"), classes);
    std::string all = names[0];
    for (std::size_t i = 1; i < classes.count.value_or(shown); ++i) all += "|" + names[i];
    return all;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

constexpr Classes classifier_of_two{2};
constexpr Classes ssd_of_four{4, Background::uncounted};
constexpr Classes some_detector{std::nullopt, Background::usually_uncounted};

TEST(Labels, SurviveAnyEditor) {
  for (const char* text :
       {"tabby cat\ncafé\n", "tabby cat\ncafé", "\xEF\xBB\xBFtabby cat\r\ncafé\r\n", "tabby cat\rcafé\r",
        "\n tabby cat\t\n \ncafé\xC2\xA0\n\n", "\"tabby cat\"\r\r\n\"café\"\r\r\n"}) {
    EXPECT_EQ(named(text, classifier_of_two), "tabby cat|café") << text;
  }
}

TEST(Labels, ThatAreNoListOfNamesAreRefused) {
  EXPECT_PRED_FORMAT2(IsSubstring, "labels.txt: it is UTF-16", named("\xFF\xFEx\0\n\0"s, some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "line 1 is not UTF-8", named("x\0\n\0"s, some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "line 2 is not UTF-8", named("cat\r\ncaf\xE9\r\n", some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "no labels", named("\n \n", some_detector));
  for (const char* text : {"[\n\"ant\",\n\"bee\"\n]", "{0: 'ant',\n 1: 'bee'}", "item {\n id: 1\n}", "names:\n- ant"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "one name a line", named(text, some_detector));
  }
  EXPECT_EQ(named("[PAD]\nitem", classifier_of_two), "[PAD]|item");
}

TEST(Labels, KeepTheirNumbersAcrossUnusedClasses) {
  for (const char* text : {"ant\n\ncat\ndog\n\n", "0  ant\n2  cat\n3  dog", "3: dog\n0: ant\n\n2: cat",
                           "0,ant\n1\n2,cat\n3,dog", "0\tant\n2\tcat\n3\tdog", "\"0\",\"ant\",\n2.0,cat,\n3,dog,\n,,",
                           "background\nant\n\ncat\ndog", "__background__\nant\n\ncat\ndog", "???\nant\n\ncat\ndog"}) {
    EXPECT_EQ(named(text, ssd_of_four), "ant|class 1|cat|dog") << text;
    EXPECT_EQ(named(text, some_detector), "ant|class 1|cat|dog") << text;
  }
}

TEST(Labels, AreFittedToTheNumberOfClasses) {
  for (const char* text : {"1 ant\n3 cat\n4 dog", "0 Background\n1 ant\n3 cat\n4 dog", "\nant\n\ncat\ndog"}) {
    EXPECT_EQ(named(text, ssd_of_four), "ant|class 1|cat|dog") << text;
  }
  EXPECT_EQ(named("2 cat", ssd_of_four), "class 0|class 1|cat|class 3");
  EXPECT_EQ(named("ant\nbee\ncat\n\n", ssd_of_four), "ant|bee|cat|class 3");
  EXPECT_EQ(named("background\nant", classifier_of_two), "background|ant");
  EXPECT_EQ(named("background\nant\nbee", classifier_of_two), "ant|bee");
}

TEST(Labels, ThatCannotFitAreRefused) {
  EXPECT_PRED_FORMAT2(IsSubstring, "labels.txt has 3 names, but the model has 4 classes",
                      named("a\nb\nc\n", ssd_of_four));
  for (const char* text : {"a\nb\nc\nd\ne", "background\na\nb\nc", "0 a\n1 b\n2 c", "0 a\n4 b", "background"}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "but the model has 4 classes", named(text, ssd_of_four));
  }
}

TEST(Labels, MayStartWithDigits) {
  EXPECT_EQ(named("0\n1\n2\n3", ssd_of_four), "0|1|2|3");
  EXPECT_EQ(named("30 km/h\n50 km/h\n70 km/h\nstop", ssd_of_four), "30 km/h|50 km/h|70 km/h|stop");
  EXPECT_EQ(named("1.5 litre\n3D printer", classifier_of_two), "1.5 litre|3D printer");
  EXPECT_EQ(named("0: ,\n1: ;", classifier_of_two), ",|;");
  EXPECT_EQ(named("0 1 euro\n1 2 euro", classifier_of_two), "1 euro|2 euro");
}

TEST(Labels, ThatAreAmbiguousAreRefused) {
  EXPECT_PRED_FORMAT2(IsSubstring, "line 1 has no number", named("id,name\n0,ant\n1,bee", some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "line 1 looks like a comment", named("# COCO\nant\nbee", some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "line 2 repeats the number 0", named("0 ant\n0 bee", some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "too large a number", named("0 ant\n99999999999999999999999 bee", some_detector));
  EXPECT_PRED_FORMAT2(IsSubstring, "a blank line after each", named("a\n\nb\n\nc\n\nd\n", some_detector));
}

TEST(Labels, AreFoundOutWhenADetectorReportsAClassZeroThatTheyLack) {
  const ClassNames from_one(parse_labels("1 ant\n2 bee", "labels.txt"), some_detector);
  const ClassNames with_background(parse_labels("__background__\nant", "labels.txt"), {{}, Background::counted});
  for (const ClassNames& names : {from_one, with_background}) {
    EXPECT_EQ(names[1], "ant");
    EXPECT_NO_THROW(names.check_found(1));
    EXPECT_THROW(names.check_found(0), std::runtime_error);
  }
}

TEST(Labels, AreSafeToPrint) {
  EXPECT_EQ(named("a\xC2\x9BJ\nb\xE2\x80\xAE", classifier_of_two),
            "a\\xc2\\x9bJ|b\\xe2\\x80\\xae");  // NOLINT(misc-misleading-bidirectional)
}

}  // namespace
}  // namespace texelnet::models

#include "picture/picture.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>

#include "picture/files.hpp"

namespace texelnet::picture {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Bytes = std::vector<std::uint8_t>;

Picture grey(int width, int height, const Bytes& values) {
  Picture picture{width, height, {}};
  for (const std::uint8_t value : values) picture.rgb.insert(picture.rgb.end(), 3, value);
  return picture;
}

Picture gradient(int width, int height) {
  Picture picture{width, height, {}};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (const int value : {255 * x / width, 255 * y / height, 40}) {
        picture.rgb.push_back(static_cast<std::uint8_t>(value));
      }
    }
  }
  return picture;
}

double mean_difference(const Picture& a, const Picture& b) {
  if (a.width != b.width || a.height != b.height) return INFINITY;
  double total = 0;
  for (std::size_t i = 0; i < a.rgb.size(); ++i) total += std::abs(a.rgb[i] - b.rgb[i]);
  return total / static_cast<double>(a.rgb.size());
}

std::string number(std::size_t value, int bytes, bool big_endian = true) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * (big_endian ? bytes - 1 - i : i));
  return text;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  std::uint32_t crc = ~0u;
  for (const char byte : type + data) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc & 1 ? (crc >> 1) ^ 0xEDB88320 : crc >> 1;
  }
  return number(data.size(), 4) + type + data + number(~crc, 4);
}

enum class Colour : char { grey = 0, rgb = 2, palette = 3, rgba = 6 };

// A PNG whose rows are stored without compression.
std::string png(std::size_t width, char bits, Colour colour, const std::vector<Bytes>& rows,
                const std::string& chunks = "") {
  std::string raw;
  for (const Bytes& row : rows) raw += '\0' + std::string(row.begin(), row.end());
  std::size_t low = 1;
  std::size_t high = 0;
  for (const char byte : raw) high += low += static_cast<unsigned char>(byte);
  const std::string zlib = "\x78\x01\x01" + number(raw.size(), 2, false) + number(~raw.size(), 2, false) + raw +
                           number(high % 65521, 2) + number(low % 65521, 2);
  const std::string header = number(width, 4) + number(rows.size(), 4) + bits + static_cast<char>(colour) + "\0\0\0"s;
  return "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", zlib) + png_chunk("IEND", "");
}

// An EXIF block with the orientation as its second entry.
std::string exif(std::size_t orientation, bool big_endian) {
  const auto field = [&](std::size_t value, int bytes) { return number(value, bytes, big_endian); };
  const auto entry = [&](std::size_t tag, std::size_t value) {
    return field(tag, 2) + field(3, 2) + field(1, 4) + field(value, 2) + field(0, 2);
  };
  return (big_endian ? "MM" : "II") + field(42, 2) + field(8, 4) + field(2, 2) + entry(0x100, 3) +
         entry(0x112, orientation) + field(0, 4);
}

std::string with_exif(std::string jpeg, const std::string& block) {
  return jpeg.insert(2, "\xFF\xE1" + number(block.size() + 8, 2) + "Exif\0\0"s + block);
}

testing::AssertionResult refuses(const std::function<void()>& action, const std::vector<std::string>& words) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    for (const std::string& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "no \"" << word << "\" in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

class PictureFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(fs::create_directory(folder)); }
  void TearDown() override { fs::remove_all(folder); }

  std::string path(const std::string& name) const { return (folder / name).string(); }
  std::string contents(const std::string& name) const { return read_file(path(name), 1 << 20); }

  std::string file(const std::string& bytes, const std::string& name = "fixture") const {
    fs::remove(path(name));  // Overwriting makes some file systems wait for the disk.
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string jpeg() const {
    save(gradient(24, 16), path("made.jpg"));
    return contents("made.jpg");
  }

  testing::AssertionResult load_refuses(const std::string& bytes, const std::string& cause) const {
    return refuses([&] { load(file(bytes)); }, {path("fixture"), cause});
  }

  const fs::path folder = fs::temp_directory_path() / ("texelnet-test-" + std::to_string(std::random_device()()));
};

TEST_F(PictureFiles, AllEightOrientationsComeOutUpright) {
  const Picture expected[] = {
      grey(3, 2, {1, 2, 3, 4, 5, 6}), grey(3, 2, {3, 2, 1, 6, 5, 4}), grey(3, 2, {6, 5, 4, 3, 2, 1}),
      grey(3, 2, {4, 5, 6, 1, 2, 3}), grey(2, 3, {1, 4, 2, 5, 3, 6}), grey(2, 3, {4, 1, 5, 2, 6, 3}),
      grey(2, 3, {6, 3, 5, 2, 4, 1}), grey(2, 3, {3, 6, 2, 5, 1, 4}),
  };
  for (const bool big_endian : {false, true}) {
    for (std::size_t orientation = 1; orientation <= 8; ++orientation) {
      const std::string chunk = png_chunk("eXIf", exif(orientation, big_endian));
      EXPECT_EQ(load(file(png(3, 8, Colour::grey, {{1, 2, 3}, {4, 5, 6}}, chunk))), expected[orientation - 1])
          << orientation;
    }
  }
}

TEST_F(PictureFiles, JpegOrientationIsApplied) {
  const Picture turned = load(file(with_exif(jpeg(), exif(6, true))));
  EXPECT_EQ(turned.width, 16);
  EXPECT_EQ(crop(turned, 15, 0, 1, 1), crop(load(file(jpeg())), 0, 0, 1, 1));
}

TEST_F(PictureFiles, DamagedExifIsIgnored) {
  const Picture plain = load(file(jpeg()));
  for (const std::string& block : {exif(9, true), exif(6, true).substr(0, 31), "MM\0\x2A\xFF\xFF\xFF\xFF"s, ""s}) {
    EXPECT_EQ(load(file(with_exif(jpeg(), block))), plain);
  }
}

TEST_F(PictureFiles, TransparencyIsOverWhite) {
  EXPECT_EQ(load(file(png(3, 8, Colour::rgba, {{10, 20, 30, 255, 10, 20, 30, 0, 0, 100, 255, 128}}))).rgb,
            (Bytes{10, 20, 30, 255, 255, 255, 127, 177, 255}));
  const std::string palette = png_chunk("PLTE", "\1\2\3\4\5\6") + png_chunk("tRNS", "\0"s);
  EXPECT_EQ(load(file(png(2, 8, Colour::palette, {{0, 1}}, palette))).rgb, (Bytes{255, 255, 255, 4, 5, 6}));
}

TEST_F(PictureFiles, OtherBitDepthsAreScaled) {
  EXPECT_EQ(load(file(png(1, 16, Colour::rgb, {{255, 255, 128, 128, 0, 9}}))).rgb, (Bytes{255, 128, 0}));
  EXPECT_EQ(load(file(png(3, 1, Colour::grey, {{0b1010'0000}}))), grey(3, 1, {255, 0, 255}));
}

TEST_F(PictureFiles, WhatIsNoPictureIsRefused) {
  EXPECT_TRUE(refuses([&] { load(path("absent.jpg")); }, {"absent.jpg", "No such file"}));
  EXPECT_TRUE(refuses([&] { load(folder.string()); }, {folder.string(), "directory"}));
  EXPECT_TRUE(load_refuses("", "empty"));
  EXPECT_TRUE(load_refuses("<html>Not found</html>", "not a JPEG, PNG, WebP, GIF or BMP"));
}

TEST_F(PictureFiles, TruncationAnywhereIsRefused) {
  // The EXIF block holds a whole JPEG, as a camera's thumbnail is, whose end must not be taken for the file's.
  for (const std::string& whole : {with_exif(jpeg(), jpeg()), png(2, 8, Colour::grey, {{1, 2}})}) {
    for (std::size_t length = 8; length < whole.size(); ++length) {
      ASSERT_TRUE(load_refuses(whole.substr(0, length), "truncated")) << length;
    }
  }
}

TEST_F(PictureFiles, DataAfterTheEndIsIgnored) {
  const Picture plain = load(file(jpeg()));
  EXPECT_EQ(load(file(jpeg() + "a phone's \xFF\xC9 video clip")), plain);
}

TEST_F(PictureFiles, DamageIsRefused) {
  std::string flipped = png(2, 8, Colour::grey, {{'a', 'b'}});
  flipped[flipped.find("ab")] = 'c';
  EXPECT_TRUE(load_refuses(flipped, "checksum"));

  std::string bytes = jpeg();
  EXPECT_TRUE(load_refuses(bytes.substr(0, bytes.find("\xFF\xDA")) + "\xFF\xD9", "no picture data"));
  EXPECT_TRUE(load_refuses(bytes.replace(bytes.find("\xFF\xC4") + 19, 2, "\xFF\xFF"), "Huffman"));
}

TEST_F(PictureFiles, RareJpegCodingsAreNamed) {
  const std::size_t frame = jpeg().find("\xFF\xC0");
  EXPECT_TRUE(load_refuses(jpeg().replace(frame + 1, 1, "\xC9"), "arithmetic-coded"));
  EXPECT_TRUE(load_refuses(jpeg().replace(frame + 1, 1, "\xC3"), "lossless"));
  EXPECT_TRUE(load_refuses(jpeg().replace(frame + 4, 1, "\x0C"), "12-bit"));
}

TEST_F(PictureFiles, SizesPastTheLimitAreRefused) {
  const std::string huge = number(8193, 2) + number(16384, 2);
  EXPECT_TRUE(load_refuses(jpeg().replace(jpeg().find("\xFF\xC0") + 5, 4, huge), "16384x8193 is over the limit"));
  EXPECT_TRUE(load_refuses(png(0xFFFFFFFF, 8, Colour::grey, {{0}}), "over the limit"));
  EXPECT_TRUE(refuses([&] { read_file(file("12345"), 4); }, {"fixture", "limit of 4 bytes"}));
}

TEST_F(PictureFiles, SavedPicturesLoadAgain) {
  const Picture picture = gradient(37, 21);
  save(picture, path("a.png"));
  EXPECT_EQ(load(path("a.png")), picture);
  save(picture, path("a.JPEG"));
  EXPECT_TRUE(contents("a.JPEG").starts_with("\xFF\xD8"));
  EXPECT_LT(mean_difference(load(path("a.JPEG")), picture), 2);
}

TEST_F(PictureFiles, BadOutputPathsAreRefusedEarly) {
  fs::create_directory(path("folder.png"));
  EXPECT_TRUE(refuses([&] { check_writable_format(path("a.gif")); }, {"a.gif", ".png"}));
  EXPECT_TRUE(refuses([&] { check_writable_format(path("absent/a.png")); }, {"a.png", "no folder"}));
  EXPECT_TRUE(refuses([&] { check_writable_format(path("folder.png")); }, {"folder.png", "is a folder"}));
  check_writable_format(path("a.png"));
  EXPECT_FALSE(fs::exists(path("a.png")));
}

TEST_F(PictureFiles, AFailedSaveLeavesTheOldFile) {
  const std::string output = file("old", "out.jpg");
  EXPECT_TRUE(refuses([&] { save(Picture{2, 2, {0}}, output); }, {output, "2x2"}));
  EXPECT_TRUE(refuses([&] { save(gradient(70000, 1), output); }, {output, "use PNG"}));

  // A limit on the size of files stands in for a disk that fills up half way.
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tiny{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tiny), 0);
  const auto refused = refuses([&] { save(gradient(64, 64), output); }, {output, "too large"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(refused);
  EXPECT_EQ(contents("out.jpg"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(PictureFiles, ReplacingKeepsLinksAndPermissions) {
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file("old", "target"), private_file);
  fs::create_symlink("target", path("link"));
  const std::string text = "new";
  write_file_atomically(path("link"), std::as_bytes(std::span(text)));
  EXPECT_EQ(contents("target"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(fs::status(path("target")).permissions(), private_file);
}

TEST(PictureOperations, ResizeGivesPillowsValues) {
  const Picture picture = grey(6, 2, {0, 255, 40, 200, 90, 10, 250, 30, 0, 120, 255, 60});
  EXPECT_EQ(resize(picture, 4, 1), grey(4, 1, {132, 76, 149, 87}));
  EXPECT_EQ(resize(picture, 4, 1, Filter::cubic), grey(4, 1, {136, 68, 158, 85}));
  EXPECT_EQ(resize(grey(1, 3, {0, 255, 40}), 1, 7, Filter::cubic), grey(1, 7, {0, 26, 157, 255, 177, 62, 19}));
  EXPECT_EQ(resize(gradient(9, 5), 9, 5, Filter::cubic), gradient(9, 5));
}

TEST(PictureOperations, CropTakesTheRectangle) {
  const Picture picture = grey(3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ(crop(picture, 1, 2, 2, 1), grey(2, 1, {8, 9}));
  EXPECT_TRUE(refuses([&] { crop(picture, 2, 0, 2, 1); }, {"does not fit"}));
  EXPECT_TRUE(refuses([&] { crop(picture, 0, -1, 1, 1); }, {"does not fit"}));
}

TEST(PictureOperations, PlanesAreChannelFirstAndClamped) {
  EXPECT_EQ(to_planes({2, 1, {255, 0, 51, 0, 255, 102}}), (std::vector<float>{1, 0, 0, 1, 0.2f, 0.4f}));
  EXPECT_EQ(from_planes(std::vector<float>{2, -1, NAN, INFINITY, 0.5f, 0.2f}, 2, 1).rgb,
            (Bytes{255, 0, 128, 0, 255, 51}));
  EXPECT_EQ(from_planes(to_planes(gradient(256, 3)), 256, 3), gradient(256, 3));
}

TEST(PictureOperations, ImpossibleSizesAreRefused) {
  EXPECT_TRUE(refuses([] { resize(gradient(2, 2), 0, 4); }, {"0x4"}));
  EXPECT_TRUE(refuses([] { resize(gradient(2, 2), 1 << 20, 1 << 20); }, {"over the limit"}));
  EXPECT_TRUE(refuses([] { from_planes(std::vector<float>(5), 2, 1); }, {"5 values", "2x1"}));
  EXPECT_TRUE(refuses([] { to_planes({2, 2, {1, 2, 3}}); }, {"3 bytes", "2x2"}));
}

TEST(PictureSamples, MatchPillow) {
  const fs::path folder = fs::path(TEXELNET_SOURCE_DIR) / ".." / "shared" / "pictures";
  if (!fs::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const auto sample = [&](const std::string& name) { return load((folder / name).string()); };

  // Each as Pillow shows it, scaled to 2x1.
  const std::pair<std::string, Bytes> expected[] = {
      {"basi2c08.png", {198, 195, 205, 191, 188, 199}},   {"basn0g01.png", {157, 157, 157, 92, 92, 92}},
      {"basn0g16.png", {112, 112, 112, 190, 190, 190}},   {"basn2c16.png", {181, 128, 13, 74, 128, 67}},
      {"basn3p04.png", {80, 222, 84, 38, 154, 193}},      {"basn4a08.png", {218, 218, 218, 165, 165, 165}},
      {"basn6a08.png", {208, 241, 206, 142, 220, 136}},   {"jpg-cmyk-2.jpg", {250, 249, 250, 254, 253, 252}},
      {"jpg-gray.jpg", {154, 154, 154, 101, 101, 101}},   {"jpg-size-17x17.jpg", {180, 128, 14, 75, 127, 66}},
      {"jpg-size-1x1.jpg", {127, 127, 39, 127, 127, 39}}, {"progressive3.jpg", {124, 130, 130, 129, 136, 137}},
      {"tbbn3p08.png", {147, 174, 141, 148, 142, 164}},
  };
  for (const auto& [name, rgb] : expected) {
    EXPECT_LE(mean_difference(resize(sample(name), 2, 1), {2, 1, rgb}), 1) << name;
  }

  // One scene, which differs only in the digit drawn on it.
  const Picture upright = sample("Landscape_1.jpg");
  for (int orientation = 2; orientation <= 8; ++orientation) {
    EXPECT_LT(mean_difference(sample("Landscape_" + std::to_string(orientation) + ".jpg"), upright), 5) << orientation;
  }
  EXPECT_TRUE(refuses([&] { sample("testimgari.jpg"); }, {"arithmetic-coded"}));
  EXPECT_TRUE(refuses([&] { sample("testorig12.jpg"); }, {"12-bit"}));
}

}  // namespace
}  // namespace texelnet::picture

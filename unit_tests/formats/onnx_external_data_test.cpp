#include <filesystem>
#include <fstream>

#include "onnx_writer.hpp"
#include "support/support.hpp"

namespace texelnet::test {
namespace {

// A scratch folder that holds outside.bin, and "my modèl/" with weights.bin.
class OnnxExternalData : public testing::Test {
 protected:
  OnnxExternalData() {
    std::string name = testing::TempDir() + "texelnet-XXXXXX";
    root = mkdtemp(name.data());
    folder = root / "my modèl";
    std::filesystem::create_directory(folder);
    for (const auto& path : {root / "outside.bin", folder / "weights.bin"}) {
      std::ofstream(path) << view_of(ramp({4}).to_bytes());
    }
  }
  ~OnnxExternalData() override { std::filesystem::remove_all(root); }

  std::vector<float> load_weights(const std::string& location, int offset = 4) const {
    std::ofstream(folder / "model.onnx") << model(location, offset).bytes();
    return values_of(reference(load_onnx(folder / "model.onnx"), {filled({3}, 0)})[0]);
  }

  static OnnxWriter model(const std::string& location, int offset) {
    OnnxWriter writer;
    writer.input("x", {3}).external_initializer("w", {3}, location, offset);
    return writer.node("Add", {"x", "w"}, {"y"}).output("y");
  }

  std::filesystem::path root;
  std::filesystem::path folder;
};

TEST_F(OnnxExternalData, IsReadFromBesideTheModel) {
  EXPECT_EQ(load_weights("weights.bin"), (std::vector<float>{1, 2, 3}));
}

TEST_F(OnnxExternalData, IsNeverReadFromOutsideItsFolder) {
  std::filesystem::create_symlink(root / "outside.bin", folder / "link.bin");
  for (const std::string& location : {std::string("../outside.bin"), (root / "outside.bin").string(), {"link.bin"}}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_file, {"outside the model's folder"}, [&] { load_weights(location); }));
  }
}

TEST_F(OnnxExternalData, MayBeLinkedAsTheModelIs) {
  load_weights("weights.bin");
  std::filesystem::create_directory(root / "snapshot");
  for (const char* name : {"model.onnx", "weights.bin"}) {
    std::filesystem::create_symlink(folder / name, root / "snapshot" / name);
  }
  EXPECT_EQ(load_onnx(root / "snapshot" / "model.onnx").inputs().size(), 1U);
}

TEST_F(OnnxExternalData, NamesWhatIsWrong) {
  EXPECT_TRUE(fails_with(ErrorCode::io, {"absent.bin", "beside it"}, [&] { load_weights("absent.bin"); }));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_file, {"weights.bin", "cut short"}, [&] { load_weights("weights.bin", 8); }));
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"from its path"}, [&] { model("weights.bin", 0).load(); }));
}

}  // namespace
}  // namespace texelnet::test

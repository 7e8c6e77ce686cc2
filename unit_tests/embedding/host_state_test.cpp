#include "embedding/host.hpp"

namespace texelnet::test {
namespace {

constexpr GLenum color_logic_op = 0x0BF2;
constexpr GLenum polygon_mode = 0x0B40;

const std::vector<GLenum> hostile_switches{GL_BLEND,        GL_CULL_FACE,          GL_DEPTH_TEST,
                                           GL_DITHER,       GL_RASTERIZER_DISCARD, GL_SAMPLE_COVERAGE,
                                           GL_SCISSOR_TEST, GL_STENCIL_TEST,       GL_SAMPLE_ALPHA_TO_COVERAGE};
const std::vector<GLenum> pixel_stores{
    GL_PACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,    GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS,      GL_UNPACK_ALIGNMENT,
    GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES};

GLuint generated(void (*generate)(GLsizei, GLuint*)) {
  GLuint name = 0;
  generate(1, &name);
  return name;
}

void use_capturing_program(bool desktop) {
  const GLuint program = glCreateProgram();
  for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
    const std::array parts{desktop ? "#version 410\n" : "#version 300 es\n",
                           stage == GL_VERTEX_SHADER ? "void main() { gl_Position = vec4(0.0); }" : "void main() {}"};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, parts.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  const char* captured = "gl_Position";
  glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
  glLinkProgram(program);
  glUseProgram(program);
}

// Sets all the state that it can to what would spoil a frame.
void dirty_state(bool desktop) {
  for (const GLenum name : hostile_switches) glEnable(name);
  for (const GLenum name : pixel_stores) glPixelStorei(name, 8);
  glBlendFuncSeparate(GL_ZERO, GL_DST_COLOR, GL_SRC_ALPHA, GL_ZERO);
  glBlendEquationSeparate(GL_FUNC_SUBTRACT, GL_MIN);
  glColorMask(0, 1, 0, 1);
  glDisablei(GL_BLEND, 1);
  glBlendFunci(2, GL_ONE, GL_ZERO);
  glBlendEquationi(2, GL_MAX);
  glColorMaski(3, 1, 0, 0, 0);
  glCullFace(GL_FRONT_AND_BACK);
  glDepthFunc(GL_NEVER);
  glStencilFunc(GL_NEVER, 0, 0);
  glScissor(1, 1, 1, 1);
  glViewport(3, 4, 5, 6);
  for (const GLenum target : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_ARRAY_BUFFER, GL_UNIFORM_BUFFER}) {
    const GLuint buffer = generated(glGenBuffers);
    glBindBuffer(target, buffer);
    glBufferData(target, 512, nullptr, GL_STATIC_DRAW);
    if (target == GL_ARRAY_BUFFER) glBindBufferRange(GL_UNIFORM_BUFFER, 0, buffer, 256, 16);
    if (target == GL_ARRAY_BUFFER) glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
  }
  for (GLuint unit = 16; unit-- > 0;) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, generated(glGenTextures));
    glBindTexture(GL_TEXTURE_2D_ARRAY, generated(glGenTextures));
    glBindSampler(unit, generated(glGenSamplers));
  }
  glActiveTexture(GL_TEXTURE0 + 17);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, generated(glGenFramebuffers));
  glBindFramebuffer(GL_READ_FRAMEBUFFER, generated(glGenFramebuffers));
  glBindVertexArray(generated(glGenVertexArrays));
  use_capturing_program(desktop);
  if (!desktop) return;
  glEnable(color_logic_op);
  reinterpret_cast<void (*)(GLenum)>(eglGetProcAddress("glLogicOp"))(0x1500);
  reinterpret_cast<void (*)(GLenum, GLenum)>(eglGetProcAddress("glPolygonMode"))(GL_FRONT_AND_BACK, 0x1B01);
}

// By name and index.
std::map<std::pair<GLenum, int>, std::array<int, 4>> state_of_context(bool desktop) {
  std::map<std::pair<GLenum, int>, std::array<int, 4>> state;
  std::vector<GLenum> names{GL_ACTIVE_TEXTURE,
                            GL_ARRAY_BUFFER_BINDING,
                            GL_CURRENT_PROGRAM,
                            GL_DRAW_FRAMEBUFFER_BINDING,
                            GL_PIXEL_PACK_BUFFER_BINDING,
                            GL_PIXEL_UNPACK_BUFFER_BINDING,
                            GL_READ_FRAMEBUFFER_BINDING,
                            GL_SCISSOR_BOX,
                            GL_TRANSFORM_FEEDBACK_PAUSED,
                            GL_UNIFORM_BUFFER_BINDING,
                            GL_VERTEX_ARRAY_BINDING,
                            GL_VIEWPORT};
  names.insert(names.end(), hostile_switches.begin(), hostile_switches.end());
  names.insert(names.end(), pixel_stores.begin(), pixel_stores.end());
  if (desktop) names.insert(names.end(), {color_logic_op, polygon_mode});
  for (const GLenum name : names) glGetIntegerv(name, state[{name, -1}].data());
  for (int i = 0; i < 4; ++i) {
    state[{GL_BLEND, i}][0] = glIsEnabledi(GL_BLEND, i);
    for (const GLenum name : {GL_BLEND_SRC_RGB, GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA,
                              GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA, GL_COLOR_WRITEMASK,
                              GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE}) {
      glGetIntegeri_v(name, i, state[{name, i}].data());
    }
  }
  for (int unit = 0; unit < 18; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING}) {
      glGetIntegerv(name, state[{name, unit}].data());
    }
  }
  glActiveTexture(state[{GL_ACTIVE_TEXTURE, -1}][0]);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
  return state;
}

void clean_state_for_reading() {
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS}) glPixelStorei(name, 0);
}

class DirtyHost : public testing::TestWithParam<Api> {
 protected:
  bool desktop = GetParam() == Api::desktop;
  Host host{GetParam()};
  Image camera = random_image(10, 6);
  Source texture = Source().texture(texture_of(camera), 10, 6);
  Network network = small_network(10, 6);
  Options options = fp16_options().hint("device.renderer", "Adreno (TM) 630").hint("conv.weights", "uniform");
};

TEST_P(DirtyHost, NeitherChangesResultsNorLosesItsState) {
  const Tensor expected = Engine(network, Context::current(), options).run({camera.planes()})[0];
  dirty_state(desktop);
  glBeginTransformFeedback(GL_POINTS);
  const auto before = state_of_context(desktop);
  glEnable(0);  // The host's own error, which it has not fetched.
  {
    Engine engine(network, Context::current(eglGetProcAddress), options);
    EXPECT_EQ(state_of_context(desktop), before);
    EXPECT_TRUE(is_within(engine.run({camera.planes()})[0], expected, 0));
    EXPECT_EQ(state_of_context(desktop), before);
    for (const Source& source : {texture, Source().rgba(camera.rgba.data(), 10, 6), Source().tensor(camera.planes())}) {
      glEnable(0);
      EXPECT_TRUE(is_within(run_source(engine, source), expected, 0));
      glGetError();  // It may still be there.
      EXPECT_EQ(state_of_context(desktop), before);
    }
    EXPECT_THROW(engine.submit(texture, Target().texture(999, 1, 1)), Error);
    EXPECT_TRUE(engine.submit(texture, Target().framebuffer(0, 0, 0, 10, 6).flip()));
  }
  EXPECT_EQ(state_of_context(desktop), before);
  glEndTransformFeedback();
  clean_state_for_reading();
  const Image window = read_window();
  for (int i = 0; i < 180; ++i) {
    const int shown = window.at(i % 10, i / 10 % 6)[i / 60];
    ASSERT_NEAR(shown, 255 * std::clamp(expected.floats()[i], 0.0F, 1.0F), 0.6) << i;
  }
}

TEST_P(DirtyHost, MayOptOutOfRestoring) {
  Engine engine(network, spied_context(), options.restore_state(false));
  const Tensor expected = run_source(engine, texture);
  dirty_state(desktop);
  reset_gl_calls();
  EXPECT_TRUE(is_within(run_source(engine, texture), expected, 0));
  EXPECT_EQ(gl_calls_of("glGetInteger") + gl_calls_of("glIs"), 0);
  EXPECT_FALSE(glIsEnabled(GL_SCISSOR_TEST));
}

// Otherwise the tests above would not show that blending and uniform blocks are restored.
TEST_P(DirtyHost, MeetsANetworkThatBlends) {
  Engine engine(network, spied_context(), options.restore_state(false));
  reset_gl_calls();
  run_source(engine, texture);
  EXPECT_GT(gl_calls()["glEnable"], 0);
  EXPECT_GT(gl_calls()["glBindBufferRange"], 0);
}

TEST_P(DirtyHost, KeepsTheParametersOfItsTextures) {
  Engine engine(network, Context::current(), options);
  run_source(engine, texture);
  GLint filter = 0;
  glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
  EXPECT_EQ(filter, GL_NEAREST_MIPMAP_LINEAR);
}

INSTANTIATE_TEST_SUITE_P(Apis, DirtyHost, testing::Values(Api::gles, Api::desktop));

}  // namespace
}  // namespace texelnet::test

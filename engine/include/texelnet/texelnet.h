#ifndef TEXELNET_TEXELNET_H
#define TEXELNET_TEXELNET_H

/// \file
/// The C API. It follows the C++ one, whose headers say more about each call. See docs/building.md.
///
/// A call that can fail returns a status, and texelnet_last_error() then says why. It sets the handles that it would
/// have made to NULL. Handles may be destroyed in any order, and destroying NULL does nothing. Strings are UTF-8.

// NOLINTBEGIN(modernize-*,readability-identifier-naming)
#include <stddef.h>
#include <stdint.h>

#include "texelnet/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct texelnet_context texelnet_context;  ///< An OpenGL context.
typedef struct texelnet_network texelnet_network;  ///< A description of a computation.
typedef struct texelnet_loader texelnet_loader;    ///< A model that is read from pieces.
typedef struct texelnet_options texelnet_options;  ///< How an engine is built.
typedef struct texelnet_engine texelnet_engine;    ///< A network made ready for one context.
typedef struct texelnet_tensor texelnet_tensor;    ///< An immutable row-major array.
typedef struct texelnet_source texelnet_source;    ///< Where an input of a frame comes from.
typedef struct texelnet_target texelnet_target;    ///< Where an output of a frame goes.

/// One of texelnet_statuses. Later versions may add more.
typedef int32_t texelnet_status;

/// How a call ended.
enum texelnet_statuses {
  TEXELNET_OK = 0,
  TEXELNET_ERROR_INVALID_ARGUMENT = 1,
  TEXELNET_ERROR_IO = 2,
  TEXELNET_ERROR_INVALID_FILE = 3,
  TEXELNET_ERROR_UNSUPPORTED = 4,
  TEXELNET_ERROR_NO_DEVICE = 5,
  TEXELNET_ERROR_OUT_OF_MEMORY = 6,
  TEXELNET_ERROR_DRIVER = 7,
  TEXELNET_ERROR_CONTEXT_LOST = 8,
  TEXELNET_ERROR_WRONG_THREAD = 9,
  TEXELNET_ERROR_INTERNAL = 100  ///< An exception that is not texelnet's own, as from a custom layer.
};

/// Element types, numbered as ONNX numbers them.
enum texelnet_types {
  TEXELNET_FLOAT32 = 1,
  TEXELNET_UINT8 = 2,
  TEXELNET_INT8 = 3,
  TEXELNET_UINT16 = 4,
  TEXELNET_INT16 = 5,
  TEXELNET_INT32 = 6,
  TEXELNET_INT64 = 7,
  TEXELNET_BOOLEAN = 9,
  TEXELNET_FLOAT16 = 10,
  TEXELNET_FLOAT64 = 11,
  TEXELNET_UINT32 = 12,
  TEXELNET_UINT64 = 13,
  TEXELNET_BFLOAT16 = 16
};

/// Flavours of OpenGL.
enum texelnet_apis { TEXELNET_API_ANY, TEXELNET_API_GLES, TEXELNET_API_DESKTOP };

/// How tensors and weights are stored on the GPU. AUTO is fp16, but for those that the samples show to need fp32.
enum texelnet_precisions { TEXELNET_PRECISION_FP16, TEXELNET_PRECISION_FP32, TEXELNET_PRECISION_AUTO };

/// Which limits an engine keeps to.
enum texelnet_limits { TEXELNET_LIMITS_DEVICE, TEXELNET_LIMITS_ES30_MIN };

/// How a picture is made to fill an input of another shape.
enum texelnet_fits { TEXELNET_FIT_STRETCH, TEXELNET_FIT_CROP, TEXELNET_FIT_LETTERBOX };

/// How YUV becomes RGB.
enum texelnet_yuv_colors {
  TEXELNET_YUV_BT601_FULL,
  TEXELNET_YUV_BT601_LIMITED,
  TEXELNET_YUV_BT709_FULL,
  TEXELNET_YUV_BT709_LIMITED,
  TEXELNET_YUV_BT2020_FULL,
  TEXELNET_YUV_BT2020_LIMITED
};

/// The library's version, such as "1.0.0".
TEXELNET_API const char* texelnet_version(void);

/// The message of the last call that failed on this thread, valid until the next one fails. Never NULL.
TEXELNET_API const char* texelnet_last_error(void);

/// Makes a context that shows nothing. Its engines may be called from any thread. Where there is no EGL, as on macOS,
/// it is a hidden GLFW window: make it, and destroy it and its last engine, on the main thread.
TEXELNET_API texelnet_status texelnet_context_headless(int32_t api, texelnet_context** context);

/// Adopts the context that is current on this thread. `get_proc_address` is called only during this call. If it is
/// NULL, EGL's is used, or Emscripten's in a browser.
TEXELNET_API texelnet_status texelnet_context_current(void* (*get_proc_address)(const char* name, void* user),
                                                      void* user, texelnet_context** context);

/// Says that the GL context is gone, so that neither it nor its engines call GL again, even when destroyed.
TEXELNET_API texelnet_status texelnet_context_abandon(texelnet_context* context);

/// The driver and its limits as JSON, valid while the handle lives.
TEXELNET_API texelnet_status texelnet_context_report(const texelnet_context* context, const char** json);

/// Lets go of a context. Its engines keep it alive, but keep an adopted one's handle if you may have to abandon it.
TEXELNET_API void texelnet_context_destroy(texelnet_context* context);

/// Reads an ONNX or .tflite model from a file.
TEXELNET_API texelnet_status texelnet_network_load(const char* path, texelnet_network** network);

/// Reads an ONNX or .tflite model from memory, which may be freed afterwards.
TEXELNET_API texelnet_status texelnet_network_load_bytes(const void* bytes, size_t size, texelnet_network** network);

/// Reads one signature of a .tflite model. An empty name takes the only one, or else serving_default.
TEXELNET_API texelnet_status texelnet_network_load_signature(const char* path, const char* signature,
                                                             texelnet_network** network);

/// The same from memory.
TEXELNET_API texelnet_status texelnet_network_load_signature_bytes(const void* bytes, size_t size,
                                                                   const char* signature, texelnet_network** network);

/// Makes a loader, which reads either kind of model as it arrives, and holds an ONNX model's weights only once.
TEXELNET_API texelnet_status texelnet_loader_create(texelnet_loader** loader);

/// Takes the next bytes of the model, if `file` is empty, or else of that file of its external data.
TEXELNET_API texelnet_status texelnet_loader_append(texelnet_loader* loader, const char* file, const void* bytes,
                                                    size_t size);

/// Once the model has arrived, names a file in which it keeps weights, or sets `file` to NULL past the last. The name
/// is a path inside the model's folder, and is valid until the next call with this loader.
TEXELNET_API texelnet_status texelnet_loader_external_file(texelnet_loader* loader, size_t index, const char** file);

/// Turns an ONNX model's input into a constant. The tensor may be destroyed afterwards.
TEXELNET_API texelnet_status texelnet_loader_constant(texelnet_loader* loader, const char* input,
                                                      const texelnet_tensor* value);

/// What an ONNX model says of itself as JSON, valid until the next call with this loader.
TEXELNET_API texelnet_status texelnet_loader_onnx_metadata(texelnet_loader* loader, const char** json);

/// Imports what has arrived. `signature` is as for texelnet_network_load_signature().
TEXELNET_API texelnet_status texelnet_loader_network(const texelnet_loader* loader, const char* signature,
                                                     texelnet_network** network);

/// Frees a loader. Its networks do not need it.
TEXELNET_API void texelnet_loader_destroy(texelnet_loader* loader);

/// Makes a language model that keeps its cache on the GPU, as Network::decoder() does.
TEXELNET_API texelnet_status texelnet_network_decoder(const texelnet_network* network, int top_tokens,
                                                      texelnet_network** decoder);

/// Makes an empty network. The next five calls add to it. They know its values by numbers, which they hand out.
TEXELNET_API texelnet_status texelnet_network_create(texelnet_network** network);

/// Adds an input of one of texelnet_types. A size of -1 is open.
TEXELNET_API texelnet_status texelnet_network_add_input(texelnet_network* network, const char* name, int32_t type,
                                                        const int64_t* shape, size_t rank, int32_t* value);

/// Adds a constant. The tensor may be destroyed afterwards.
TEXELNET_API texelnet_status texelnet_network_add_constant(texelnet_network* network, const texelnet_tensor* tensor,
                                                           int32_t* value);

/// Adds one of the layers of docs/operators.md. `attributes` is NULL, or a JSON object of numbers, strings and lists of
/// numbers, such as {"perm": [0, 2, 1]}. An input of -1 is left out.
TEXELNET_API texelnet_status texelnet_network_add_layer(texelnet_network* network, const char* op,
                                                        const char* attributes, const int32_t* inputs,
                                                        size_t input_count, int32_t* outputs, size_t output_count);

/// Applies all of `applied` like a layer, with a value for each of its inputs and outputs. It may be destroyed
/// afterwards.
TEXELNET_API texelnet_status texelnet_network_add_network(texelnet_network* network, const texelnet_network* applied,
                                                          const int32_t* inputs, size_t input_count, int32_t* outputs,
                                                          size_t output_count);

/// Makes a value the next output.
TEXELNET_API texelnet_status texelnet_network_add_output(texelnet_network* network, const char* name, int32_t value);

/// The number of outputs; 0 for NULL.
TEXELNET_API size_t texelnet_network_output_count(const texelnet_network* network);

/// The name of an output, valid until the network changes or is destroyed.
TEXELNET_API texelnet_status texelnet_network_output_name(const texelnet_network* network, size_t index,
                                                          const char** name);

/// The number of inputs; 0 for NULL.
TEXELNET_API size_t texelnet_network_input_count(const texelnet_network* network);

/// Describes an input. An open size is -1. Each result may be NULL, and is valid until an input is added or the
/// network is destroyed.
TEXELNET_API texelnet_status texelnet_network_input(const texelnet_network* network, size_t index, const char** name,
                                                    int32_t* type, const int64_t** shape, size_t* rank);

/// The second name that a .tflite signature gives an input, or an empty one. The input answers to both. It is valid
/// until the network is destroyed.
TEXELNET_API texelnet_status texelnet_network_input_alias(const texelnet_network* network, size_t index,
                                                          const char** alias);

/// The same for an output.
TEXELNET_API texelnet_status texelnet_network_output_alias(const texelnet_network* network, size_t index,
                                                           const char** alias);

/// Frees a network. Its engines do not need it.
TEXELNET_API void texelnet_network_destroy(texelnet_network* network);

/// Makes the default options.
TEXELNET_API texelnet_status texelnet_options_create(texelnet_options** options);

/// Sets one of texelnet_precisions. The default is 32 bits, or fewer where that loses nothing.
TEXELNET_API texelnet_status texelnet_options_precision(texelnet_options* options, int32_t precision);

/// Adds the inputs of one typical frame, which TEXELNET_PRECISION_AUTO needs. The tensors may be destroyed afterwards.
TEXELNET_API texelnet_status texelnet_options_sample(texelnet_options* options, const texelnet_tensor* const* inputs,
                                                     size_t input_count);

/// Keeps in fp32 what texelnet_engine_precision_choice() once gave for this network, at any size and on any device.
/// The rest is fp16, unless a precision is set.
TEXELNET_API texelnet_status texelnet_options_precision_choice(texelnet_options* options, const char* json);

/// Sets the one of texelnet_precisions in which convolutions multiply. The default is fp32. Phones are faster in fp16.
TEXELNET_API texelnet_status texelnet_options_arithmetic(texelnet_options* options, int32_t precision);

/// Sets one of texelnet_limits. The default is the device's.
TEXELNET_API texelnet_status texelnet_options_limits(texelnet_options* options, int32_t limits);

/// Gives the sizes that the input called `input` starts with, where the network leaves them open. Frames may have
/// others.
TEXELNET_API texelnet_status texelnet_options_shape(texelnet_options* options, const char* input, const int64_t* shape,
                                                    size_t rank);

/// Makes room beforehand for that input up to this shape, so that no frame within it waits for a build.
TEXELNET_API texelnet_status texelnet_options_reserve(texelnet_options* options, const char* input,
                                                      const int64_t* shape, size_t rank);

/// Sets an option that takes a word or a number, as in ("resizable", "false") or ("sizes_kept", "2").
TEXELNET_API texelnet_status texelnet_options_set(texelnet_options* options, const char* name, const char* value);

/// The value of such an option, valid until the next such call with this handle.
TEXELNET_API texelnet_status texelnet_options_get(texelnet_options* options, const char* name, const char** value);

/// Feeds an output to an input of the next frame, on the GPU. That input is then none of the engine's. It starts as
/// `initial`, which may be destroyed afterwards, or as zeros if that is NULL.
TEXELNET_API texelnet_status texelnet_options_state(texelnet_options* options, const char* output, const char* input,
                                                    const texelnet_tensor* initial);

/// Picks a variant. A hint never changes what a network means.
TEXELNET_API texelnet_status texelnet_options_hint(texelnet_options* options, const char* key, const char* value);

/// Sets whether variants are timed on the device while the engine is built.
TEXELNET_API texelnet_status texelnet_options_tune(texelnet_options* options, int tune);

/// Keeps what tuning and compiling found in `folder`, for the next build.
TEXELNET_API texelnet_status texelnet_options_cache(texelnet_options* options, const char* folder);

/// Sets whether frames put an adopted context's state back. The default is 1.
TEXELNET_API texelnet_status texelnet_options_restore_state(texelnet_options* options, int restore);

/// Sets how many frames may wait to be polled. The default is 2.
TEXELNET_API texelnet_status texelnet_options_frames_in_flight(texelnet_options* options, int frames);

/// Sets whether texelnet_engine_create() waits for the shader compiler. The default is 1.
TEXELNET_API texelnet_status texelnet_options_wait_for_build(texelnet_options* options, int wait);

/// Lists the backends to use, best first, as in "gl:xnnpack:reference". The default is the TEXELNET_BACKENDS
/// environment variable, or else "gl" alone.
TEXELNET_API texelnet_status texelnet_options_backends(texelnet_options* options, const char* list);

/// Sets how many threads a CPU backend uses. The default, 0, leaves that to the backend.
TEXELNET_API texelnet_status texelnet_options_threads(texelnet_options* options, int count);

/// Calls `report`, unless it is NULL, with the fraction done, from 0 to 1, while the engine is built.
/// `user` must stay valid until each engine that is built with these options is ready or destroyed.
TEXELNET_API texelnet_status texelnet_options_progress(texelnet_options* options,
                                                       void (*report)(double done, void* user), void* user);

/// Frees options.
TEXELNET_API void texelnet_options_destroy(texelnet_options* options);

/// Copies `size` bytes of packed elements of one of texelnet_types.
TEXELNET_API texelnet_status texelnet_tensor_create(int32_t type, const int64_t* shape, size_t rank, const void* data,
                                                    size_t size, texelnet_tensor** tensor);

/// Makes a tensor of the same values as another of texelnet_types, by the rules of ONNX's Cast.
TEXELNET_API texelnet_status texelnet_tensor_cast(const texelnet_tensor* tensor, int32_t type, texelnet_tensor** cast);

/// One of texelnet_types; 0 for NULL.
TEXELNET_API int32_t texelnet_tensor_type(const texelnet_tensor* tensor);

/// The number of sizes; 0 for NULL.
TEXELNET_API size_t texelnet_tensor_rank(const texelnet_tensor* tensor);

/// The sizes, valid while the handle lives.
TEXELNET_API const int64_t* texelnet_tensor_shape(const texelnet_tensor* tensor);

/// The packed elements, valid while the handle lives.
TEXELNET_API const void* texelnet_tensor_data(const texelnet_tensor* tensor);

/// The size of those elements in bytes; 0 for NULL.
TEXELNET_API size_t texelnet_tensor_byte_size(const texelnet_tensor* tensor);

/// Frees a tensor.
TEXELNET_API void texelnet_tensor_destroy(texelnet_tensor* tensor);

/// Makes a source with no content. The next eight calls give it one, each in place of the last.
TEXELNET_API texelnet_status texelnet_source_create(texelnet_source** source);

/// A tensor, whose handle may be destroyed afterwards.
TEXELNET_API texelnet_status texelnet_source_tensor(texelnet_source* source, const texelnet_tensor* tensor);

/// An output of the latest frame of another engine of the same context handle. It is never read back.
TEXELNET_API texelnet_status texelnet_source_output(texelnet_source* source, const texelnet_engine* engine,
                                                    const char* output);

/// The same, but later frames leave it as it is now. It holds GPU memory for as long as it is the source's content.
TEXELNET_API texelnet_status texelnet_source_kept_output(texelnet_source* source, const texelnet_engine* engine,
                                                         const char* output);

/// A GL_TEXTURE_2D whose first row is the top of the picture.
TEXELNET_API texelnet_status texelnet_source_texture(texelnet_source* source, uint32_t name, int width, int height);

/// A GL_TEXTURE_EXTERNAL_OES, and the 16 column-major floats that Android's SurfaceTexture gives with each frame.
TEXELNET_API texelnet_status texelnet_source_external_texture(texelnet_source* source, uint32_t name, int width,
                                                              int height, const float* matrix);

/// Three bytes a pixel, read during texelnet_engine_submit(). Strides are in bytes, and 0 means no gaps.
TEXELNET_API texelnet_status texelnet_source_rgb(texelnet_source* source, const uint8_t* pixels, int width, int height,
                                                 int row_stride);

/// Four bytes a pixel.
TEXELNET_API texelnet_status texelnet_source_rgba(texelnet_source* source, const uint8_t* pixels, int width, int height,
                                                  int row_stride);

/// YUV 4:2:0 in three planes, which may interleave.
TEXELNET_API texelnet_status texelnet_source_yuv420(texelnet_source* source, const uint8_t* y, const uint8_t* u,
                                                    const uint8_t* v, int width, int height, int y_row_stride,
                                                    int chroma_row_stride, int chroma_pixel_stride);

/// Makes a tensor of a kept output, and waits for that.
TEXELNET_API texelnet_status texelnet_source_read(const texelnet_source* source, texelnet_tensor** value);

/// Says which input it is for. If one source of a frame has a name, all must, and their order is then free.
TEXELNET_API texelnet_status texelnet_source_name(texelnet_source* source, const char* input);

/// Sets one of texelnet_yuv_colors. The default is BT.601 in full range.
TEXELNET_API texelnet_status texelnet_source_yuv_colors(texelnet_source* source, int32_t colors);

/// Says that the last row is the top of the picture.
TEXELNET_API texelnet_status texelnet_source_flip(texelnet_source* source, int flip);

/// Takes only this rectangle, in pixels from the top left. A size of 0 by 0 takes the whole picture.
TEXELNET_API texelnet_status texelnet_source_region(texelnet_source* source, float x, float y, float width,
                                                    float height);

/// Then turns it clockwise about its centre. Its size is that of the nearest quarter turn.
TEXELNET_API texelnet_status texelnet_source_rotate(texelnet_source* source, float degrees);

/// Then swaps left and right.
TEXELNET_API texelnet_status texelnet_source_mirror(texelnet_source* source, int mirror);

/// Then resizes it by one of texelnet_fits. The default is stretch.
TEXELNET_API texelnet_status texelnet_source_fit(texelnet_source* source, int32_t fit);

/// Sets the size of the input, where the network leaves that open. With 0 by 0 it is that of texelnet_options_shape(),
/// or else the picture's own.
TEXELNET_API texelnet_status texelnet_source_size(texelnet_source* source, int width, int height);

/// Averages all the pixels that fall into one when it shrinks. The default is 0.
TEXELNET_API texelnet_status texelnet_source_antialias(texelnet_source* source, int antialias);

/// Sets the colour, from 0 to 1, of what lies outside the picture.
TEXELNET_API texelnet_status texelnet_source_background(texelnet_source* source, float red, float green, float blue);

/// Gives the network blue first.
TEXELNET_API texelnet_status texelnet_source_bgr(texelnet_source* source, int bgr);

/// Gives the network (colour - mean) / deviation, with three floats in each. Colours run from 0 to 1, so numbers
/// on the scale of bytes are refused. Without this call, a .tflite model's metadata gives them. With neither, an input
/// of floats gets 0 to 1, and one of integers 0 to 255.
TEXELNET_API texelnet_status texelnet_source_normalize(texelnet_source* source, const float* mean,
                                                       const float* deviation);

/// Undoes texelnet_source_normalize().
TEXELNET_API texelnet_status texelnet_source_clear_normalization(texelnet_source* source);

/// Writes six floats t: the input's point (x, y) came from the picture's (t[0] x + t[1] y + t[2],
/// t[3] x + t[4] y + t[5]), in pixels from the top left.
TEXELNET_API texelnet_status texelnet_source_transform(const texelnet_source* source, int input_width, int input_height,
                                                       float* transform);

/// Frees a source.
TEXELNET_API void texelnet_source_destroy(texelnet_source* source);

/// Makes a target that is a tensor. The next four calls say where it leads, each in place of the last.
TEXELNET_API texelnet_status texelnet_target_create(texelnet_target** target);

/// A tensor that texelnet_engine_poll() returns.
TEXELNET_API texelnet_status texelnet_target_tensor(texelnet_target* target);

/// Nowhere.
TEXELNET_API texelnet_status texelnet_target_discard(texelnet_target* target);

/// A GL_TEXTURE_2D, whose first row gets the top of the picture.
TEXELNET_API texelnet_status texelnet_target_texture(texelnet_target* target, uint32_t name, int width, int height);

/// A rectangle of a framebuffer, as glViewport takes it; 0 is the window. The picture is upright on the screen.
TEXELNET_API texelnet_status texelnet_target_framebuffer(texelnet_target* target, uint32_t name, int x, int y,
                                                         int width, int height);

/// Says which output it is for. If one target of a frame has a name, all must, and the other outputs are discarded.
TEXELNET_API texelnet_status texelnet_target_name(texelnet_target* target, const char* output);

/// Draws the picture the other way up.
TEXELNET_API texelnet_status texelnet_target_flip(texelnet_target* target, int flip);

/// Draws value * scale + bias, where 0 is black and 1 is white.
TEXELNET_API texelnet_status texelnet_target_scale(texelnet_target* target, float scale, float bias);

/// Draws only this channel, as a mask. -1 draws them all.
TEXELNET_API texelnet_status texelnet_target_channel(texelnet_target* target, int channel);

/// Lays the picture over what is there. A fourth channel is its alpha, and a mask is the alpha of white.
TEXELNET_API texelnet_status texelnet_target_blend(texelnet_target* target, int blend);

/// Frees a target.
TEXELNET_API void texelnet_target_destroy(texelnet_target* target);

/// Builds an engine. `options` may be NULL, and all three may be destroyed afterwards. If `context` is NULL, a headless
/// one is made if the gl backend needs it.
TEXELNET_API texelnet_status texelnet_engine_create(const texelnet_network* network, const texelnet_context* context,
                                                    const texelnet_options* options, texelnet_engine** engine);

/// The number of inputs; 0 for NULL.
TEXELNET_API size_t texelnet_engine_input_count(const texelnet_engine* engine);

/// The number of outputs; 0 for NULL.
TEXELNET_API size_t texelnet_engine_output_count(const texelnet_engine* engine);

/// Describes an input, at the sizes of the latest frame. Each result may be NULL. The name is valid while the handle
/// lives, and the shape until a later such call finds other sizes.
TEXELNET_API texelnet_status texelnet_engine_input(const texelnet_engine* engine, size_t index, const char** name,
                                                   int32_t* type, const int64_t** shape, size_t* rank);

/// Describes an output, in the same way.
TEXELNET_API texelnet_status texelnet_engine_output(const texelnet_engine* engine, size_t index, const char** name,
                                                    int32_t* type, const int64_t** shape, size_t* rank);

/// The latest frame's plan and its counts as JSON, valid until a later such call gives another.
TEXELNET_API texelnet_status texelnet_engine_report(const texelnet_engine* engine, const char** json);

/// What the engine keeps in fp32 by choice, as JSON that an app can ship. It is valid while the handle lives.
TEXELNET_API texelnet_status texelnet_engine_precision_choice(const texelnet_engine* engine, const char** json);

/// Runs one frame and waits for it. It makes a tensor for each output, which the caller destroys.
TEXELNET_API texelnet_status texelnet_engine_run(texelnet_engine* engine, const texelnet_tensor* const* inputs,
                                                 size_t input_count, texelnet_tensor** outputs, size_t output_count);

/// Runs one frame here and on the CPU, which is slow. Sets `problem` to a message that names the first layer that
/// overflows fp16 or departs from the CPU, or to NULL if all agree. It is valid until the engine is verified again.
TEXELNET_API texelnet_status texelnet_engine_verify(texelnet_engine* engine, const texelnet_tensor* const* inputs,
                                                    size_t input_count, const char** problem);

/// Times each pass alone on these inputs, which takes a few frames. The JSON is valid until the next profile.
TEXELNET_API texelnet_status texelnet_engine_profile(texelnet_engine* engine, const texelnet_tensor* const* inputs,
                                                     size_t input_count, const char** json);

/// Makes the next frame start from the initial states again.
TEXELNET_API texelnet_status texelnet_engine_reset_state(texelnet_engine* engine);

/// Makes a tensor of an output of the latest frame, which may have had no target. It waits for that frame.
TEXELNET_API texelnet_status texelnet_engine_read_output(texelnet_engine* engine, const char* output,
                                                         texelnet_tensor** value);

/// Makes a tensor of what the next frame would get for the state called `input`. It waits for the frames before.
TEXELNET_API texelnet_status texelnet_engine_read_state(texelnet_engine* engine, const char* input,
                                                        texelnet_tensor** value);

/// Gives the next frame this value for that state. Its handle may be destroyed afterwards.
TEXELNET_API texelnet_status texelnet_engine_write_state(texelnet_engine* engine, const char* input,
                                                         const texelnet_tensor* value);

/// Cuts every state that the network appends to back to `length`.
TEXELNET_API texelnet_status texelnet_engine_truncate_state(texelnet_engine* engine, int length);

/// Sets `ready` to whether the engine is built, and no frame rests at a stop. It takes such a frame on, and does not
/// wait.
TEXELNET_API texelnet_status texelnet_engine_ready(texelnet_engine* engine, int* ready);

/// Starts a frame, and does not wait. With no targets, every output is a tensor. `accepted` is set to 0, and nothing is
/// done, if the engine is not ready or too many frames wait to be polled. A frame with no tensor among its targets is
/// never polled.
TEXELNET_API texelnet_status texelnet_engine_submit(texelnet_engine* engine, const texelnet_source* const* sources,
                                                    size_t source_count, const texelnet_target* const* targets,
                                                    size_t target_count, int* accepted);

/// Sets `done` to whether the oldest frame has finished, and if so makes its tensors, which the caller destroys. An
/// output that went elsewhere is NULL. It does not wait.
TEXELNET_API texelnet_status texelnet_engine_poll(texelnet_engine* engine, texelnet_tensor** outputs,
                                                  size_t output_count, int* done);

/// Like texelnet_engine_poll(), but waits for the oldest frame.
TEXELNET_API texelnet_status texelnet_engine_wait(texelnet_engine* engine, texelnet_tensor** outputs,
                                                  size_t output_count);

/// Frees an engine. Do it where its context is current, or its GL objects stay until the context is next used.
TEXELNET_API void texelnet_engine_destroy(texelnet_engine* engine);

/// Loads the backend plugin at `path`, or each one in that folder, for the whole process.
TEXELNET_API texelnet_status texelnet_load_plugin(const char* path);

/// Loads the plugins in a file of `name:library` lines.
TEXELNET_API texelnet_status texelnet_load_plugin_config(const char* path);

struct texelnet_plugin;

/// Adds a backend that is linked into the program. See texelnet/plugin.h.
TEXELNET_API texelnet_status texelnet_register_plugin(const struct texelnet_plugin* table);

/// The names of the backends, separated by colons, valid until this thread calls it again.
TEXELNET_API texelnet_status texelnet_available_backends(const char** list);

/// Sets what is logged: "all", "" for nothing, or some of model, compilation, execution, backend and gl, separated by
/// commas, spaces or colons.
TEXELNET_API texelnet_status texelnet_set_log_tags(const char* tags);

/// Sends the log to `sink`; NULL brings back the default. It is called on the thread that logs, one call at a time, and
/// must not call texelnet. Once this returns, the sink before it is never called again.
TEXELNET_API texelnet_status texelnet_set_log_sink(void (*sink)(const char* tag, const char* message, void* user),
                                                   void* user);

#ifdef __cplusplus
}

namespace texelnet {

class Network;

/// Turns a hand-coded network into a handle, for C and the bindings. Free it with texelnet_network_destroy().
TEXELNET_API texelnet_network* to_handle(Network network);

}  // namespace texelnet
#endif
// NOLINTEND(modernize-*,readability-identifier-naming)

#endif

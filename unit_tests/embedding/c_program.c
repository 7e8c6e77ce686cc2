// The example of docs/building.md, compiled as C.

#include <string.h>
#include <texelnet/texelnet.h>

texelnet_status style_in_c(const char* model, const uint8_t* rgb, int width, int height, float* planes) {
  texelnet_context* context = NULL;
  texelnet_network* network = NULL;
  texelnet_options* options = NULL;
  texelnet_engine* engine = NULL;
  texelnet_source* source = NULL;
  texelnet_tensor* styled = NULL;
  const int64_t shape[] = {1, 3, height, width};
  int accepted = 0;

  texelnet_status status = texelnet_context_headless(TEXELNET_API_ANY, &context);
  if (!status) status = texelnet_network_load(model, &network);
  if (!status) status = texelnet_options_create(&options);
  if (!status) status = texelnet_options_precision(options, TEXELNET_PRECISION_FP16);
  if (!status) status = texelnet_options_shape(options, "image", shape, 4);
  if (!status) status = texelnet_engine_create(network, context, options, &engine);
  if (!status) status = texelnet_source_create(&source);
  if (!status) status = texelnet_source_rgb(source, rgb, width, height, 0);
  const texelnet_source* sources[] = {source};
  if (!status) status = texelnet_engine_submit(engine, sources, 1, NULL, 0, &accepted);
  if (!status) status = texelnet_engine_wait(engine, &styled, 1);
  if (!status) memcpy(planes, texelnet_tensor_data(styled), texelnet_tensor_byte_size(styled));

  texelnet_tensor_destroy(styled);
  texelnet_source_destroy(source);
  texelnet_engine_destroy(engine);
  texelnet_options_destroy(options);
  texelnet_network_destroy(network);
  texelnet_context_destroy(context);
  return status;
}

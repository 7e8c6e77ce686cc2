// A backend with four layers, to copy as the start of your own. Check it with:
//   texelnet test --plugin build/libtexelnet_minimal.so --backend minimal

#include <stdlib.h>
#include <string.h>
#include <texelnet/plugin.h>

// One layer and its memory.
typedef struct {
  const texelnet_plugin_layer* layer;
  const float* a;
  const float* b;  // Null if the layer has one input.
  float* result;
  size_t input_count;
  size_t result_count;
} Call;

static void relu(const Call* call) {
  for (size_t i = 0; i < call->result_count; ++i) call->result[i] = call->a[i] < 0 ? 0 : call->a[i];
}

static void leaky_relu(const Call* call) {
  const texelnet_plugin_attribute* given = texelnet_find_attribute(call->layer, "alpha");
  const float alpha = given != NULL && given->count == 1 ? given->floats[0] : 0.01F;
  for (size_t i = 0; i < call->result_count; ++i) call->result[i] = call->a[i] < 0 ? alpha * call->a[i] : call->a[i];
}

static void add(const Call* call) {
  for (size_t i = 0; i < call->result_count; ++i) call->result[i] = call->a[i] + call->b[i];
}

static void global_average_pool(const Call* call) {
  const size_t pixels = call->input_count / call->result_count;
  for (size_t plane = 0; plane < call->result_count; ++plane) {
    double sum = 0;
    for (size_t i = 0; i < pixels; ++i) sum += call->a[plane * pixels + i];
    call->result[plane] = (float)(sum / (double)pixels);
  }
}

typedef void (*Kernel)(const Call*);

static Kernel kernel_of(const texelnet_plugin_layer* layer) {
  if (strcmp(layer->op, "Relu") == 0) return relu;
  if (strcmp(layer->op, "LeakyRelu") == 0) return leaky_relu;
  if (strcmp(layer->op, "Add") == 0) return add;
  if (strcmp(layer->op, "GlobalAveragePool") == 0) return global_average_pool;
  return NULL;
}

static int supports(texelnet_plugin_host* host, const texelnet_plugin_graph* graph) {
  const texelnet_plugin_layer* layer = graph->layers[0];
  if (kernel_of(layer) == NULL) return host->fail(host, "it has no such layer");
  for (size_t i = 0; i < layer->input_count; ++i) {
    const texelnet_plugin_tensor* input = graph->tensors[layer->inputs[i]];
    if (input->type != TEXELNET_PLUGIN_FLOAT32) return host->fail(host, "only float32 is supported");
    if (kernel_of(layer) == add && input->count != graph->tensors[layer->outputs[0]]->count) {
      return host->fail(host, "it cannot broadcast");
    }
  }
  return 0;
}

typedef struct {
  const texelnet_plugin_graph* graph;
  const float** values;  // Where the elements of each tensor are.
  float* memory;         // For the results of all layers, one after another.
} Compiled;

static void destroy(void* handle) {
  Compiled* compiled = handle;
  if (compiled == NULL) return;
  free(compiled->values);
  free(compiled->memory);
  free(compiled);
}

// Do here all that need not be done for each frame.
static int compile(texelnet_plugin_host* host, const texelnet_plugin_graph* graph, void** handle) {
  size_t floats = 0;
  for (size_t i = 0; i < graph->layer_count; ++i) floats += graph->tensors[graph->layers[i]->outputs[0]]->count;

  Compiled* compiled = malloc(sizeof *compiled);
  if (compiled != NULL)
    *compiled = (Compiled){graph, calloc(graph->tensor_count, sizeof(float*)), calloc(floats, sizeof(float))};
  if (compiled == NULL || compiled->values == NULL || compiled->memory == NULL) {
    destroy(compiled);
    return host->fail(host, "there is too little memory");
  }
  for (size_t i = 0; i < graph->tensor_count; ++i) compiled->values[i] = graph->tensors[i]->constant;
  host->log(host, "compiled a graph");
  *handle = compiled;
  return 0;
}

static int run(texelnet_plugin_host* host, void* handle, const void* const* inputs, void* const* outputs) {
  (void)host;
  const Compiled* compiled = handle;
  const texelnet_plugin_graph* graph = compiled->graph;
  const float** values = compiled->values;
  for (size_t i = 0; i < graph->input_count; ++i) values[graph->inputs[i]] = inputs[i];

  float* unused = compiled->memory;
  for (size_t i = 0; i < graph->layer_count; ++i) {
    const texelnet_plugin_layer* layer = graph->layers[i];
    const Call call = {.layer = layer,
                       .a = values[layer->inputs[0]],
                       .b = layer->input_count > 1 ? values[layer->inputs[1]] : NULL,
                       .result = unused,
                       .input_count = graph->tensors[layer->inputs[0]]->count,
                       .result_count = graph->tensors[layer->outputs[0]]->count};
    kernel_of(layer)(&call);
    values[layer->outputs[0]] = call.result;
    unused += call.result_count;
  }

  for (size_t i = 0; i < graph->output_count; ++i) {
    memcpy(outputs[i], values[graph->outputs[i]], graph->tensors[graph->outputs[i]]->count * sizeof(float));
  }
  return 0;
}

const texelnet_plugin* texelnet_get_plugin(void) {
  static const texelnet_plugin table = {.size = sizeof(texelnet_plugin),
                                        .major = TEXELNET_PLUGIN_MAJOR,
                                        .minor = TEXELNET_PLUGIN_MINOR,
                                        .name = "minimal",
                                        .supports = supports,
                                        .compile = compile,
                                        .run = run,
                                        .destroy = destroy};
  return &table;
}

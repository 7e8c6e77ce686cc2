#include "formats/onnx/known_attributes.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace texelnet::onnx {
namespace {

struct KnownAttributes {
  const char* operators;
  const char* attributes;
};

// An operator that is not here has none.
constexpr auto known_attributes = std::to_array<KnownAttributes>({
    {"ArgMax ArgMin", "axis keepdims select_last_index"},
    {"Attention",
     "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size scale softcap "
     "softmax_precision"},
    {"AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
    {"BatchNormalization", "epsilon momentum training_mode"},
    {"Cast", "round_mode saturate to"},
    {"CastLike", "round_mode saturate"},
    {"Celu Elu LeakyRelu Swish ThresholdedRelu", "alpha"},
    {"Concat Flatten Gather GatherElements LogSoftmax OneHot Scatter Softmax", "axis"},
    {"Constant", "sparse_value value value_float value_floats value_int value_ints value_string value_strings"},
    {"ConstantOfShape", "value"},
    {"Conv ConvInteger QLinearConv", "auto_pad dilations group kernel_shape pads strides"},
    {"ConvTranspose", "auto_pad dilations group kernel_shape output_padding output_shape pads strides"},
    {"CumSum", "exclusive reverse"},
    {"DepthToSpace SpaceToDepth", "blocksize mode"},
    {"DequantizeLinear", "axis block_size output_dtype"},
    {"DFT", "inverse onesided"},
    {"Dropout", "seed"},
    {"Einsum", "equation"},
    {"GRU", "activation_alpha activation_beta activations clip direction hidden_size layout linear_before_reset"},
    {"GatherND", "batch_dims"},
    {"Gelu", "approximate"},
    {"Gemm", "alpha beta transA transB"},
    {"GridSample", "align_corners mode padding_mode"},
    {"GroupNormalization", "epsilon num_groups stash_type"},
    {"HardSigmoid", "alpha beta"},
    {"If", "else_branch then_branch"},
    {"InstanceNormalization", "epsilon"},
    {"LRN", "alpha beta bias size"},
    {"LSTM", "activation_alpha activation_beta activations clip direction hidden_size input_forget layout"},
    {"LayerNormalization RMSNormalization", "axis epsilon stash_type"},
    {"Loop", "body"},
    {"LpNormalization", "axis p"},
    {"MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
    {"MaxUnpool", "kernel_shape pads strides"},
    {"Mod", "fmod"},
    {"NonMaxSuppression", "center_point_box"},
    {"Pad Upsample", "mode"},
    {"QuantizeLinear", "axis block_size output_dtype precision saturate"},
    {"RNN", "activation_alpha activation_beta activations clip direction hidden_size layout"},
    {"RandomNormal RandomNormalLike RandomUniform RandomUniformLike Bernoulli Multinomial",
     "dtype high low mean sample_size scale seed shape"},
    {"Range", "stash_type"},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
     "ReduceSumSquare",
     "keepdims noop_with_empty_axes"},
    {"Reshape", "allowzero"},
    {"ReverseSequence", "batch_axis time_axis"},
    {"Resize",
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
     "keep_aspect_ratio_policy mode nearest_mode"},
    {"RoiAlign", "coordinate_transformation_mode mode output_height output_width sampling_ratio spatial_scale"},
    {"RotaryEmbedding", "interleaved num_heads rotary_embedding_dim"},
    {"STFT", "onesided"},
    {"Scan", "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions"},
    {"ScatterElements", "axis reduction"},
    {"ScatterND", "reduction"},
    {"Selu", "alpha gamma"},
    {"Shape", "end start"},
    {"Split", "axis num_outputs"},
    {"TopK", "axis largest sorted"},
    {"Transpose", "perm"},
    {"Trilu", "upper"},
});

bool lists(const char* words, const std::string& word) {
  const std::vector<std::string> all = split(words, " ");
  return std::find(all.begin(), all.end(), word) != all.end();
}

}  // namespace

void require_known_attributes(const std::string& op, const std::vector<std::string>& names, Index opset) {
  if (opset <= newest_known_opset) return;
  const char* known = "";
  for (const KnownAttributes& row : known_attributes) {
    if (lists(row.operators, op)) known = row.attributes;
  }
  for (const std::string& name : names) {
    require_support(lists(known, name), "its attribute \"", name, "\" is unknown, and opset ", opset, " is newer than ",
                    newest_known_opset, ", the last that texelnet knows");
  }
}

}  // namespace texelnet::onnx

#include "runtime_check/references/mxnet/common/traits.h"

#include "runtime_check/check/traits.h"

namespace onnxferry::mxnet {

void AddCheckTraits(SourceGraph& graph) {
  // clang-format off
  AddOperatorsWith(graph, kTakesAnyData, {
      "sum", "nansum", "mean", "norm", "_np_sum", "_npi_sum", "_npi_mean", "_np_cumsum",
      "_npi_cumsum", "_contrib_PSROIPooling",
  });
  AddOperatorsWith(graph, kNeedsFiniteValues, {
      // How far a NaN spreads depends on which terms with a weight of zero are left out.
      "_npi_einsum", "_image_resize", "_cvimresize", "_contrib_BilinearResize2D",
      // Coordinates and ranges that are not finite mean nothing.
      "_contrib_box_nms", "_contrib_box_decode", "ROIPooling", "BilinearSampler",
      "SpatialTransformer", "_contrib_ModulatedDeformableConvolution",
      "_npx_modulated_deformable_convolution", "_contrib_quantize", "_contrib_dequantize",
      "_random_pdf_uniform",
      // Its largest value is the length of its result.
      "_npi_bincount",
      // These sort, and a NaN has no place in their order.
      "_npi_unique", "_npi_percentile",
  });
  AddOperatorsWith(graph, kNeedsGenericValues, {
      // A singular matrix has no inverse, and repeated values have no unique vectors.
      "_linalg_det", "_linalg_slogdet", "_linalg_inverse", "_linalg_trsm", "_linalg_potrf",
      "_linalg_potri", "_linalg_gelqf", "_linalg_syevd", "_npi_solve", "_npi_tensorinv",
      "_npi_tensorsolve", "_npi_cholesky", "_npi_qr", "_npi_svd", "_npi_eigh", "_npi_eigvalsh",
      "_npi_lstsq", "_npi_pinv", "_npi_pinv_scalar_rcond", "_npi_matrix_rank",
      "_npi_matrix_rank_none_tol",
      // The terms of an even signal cancel, and leave only rounding errors.
      "_contrib_fft", "_contrib_ifft",
      // A range of zero makes NaN, which has no integer.
      "_contrib_intgemm_prepare_data", "_contrib_intgemm_prepare_weight",
      "_contrib_intgemm_fully_connected",
      // The file is known to fail on the codes -2, -3 and -4.
      "_contrib_dynamic_reshape",
      // MXNet does not check their indices.
      "_npx_index_add", "_npx_index_update",
      // A recurrence that amplifies rounding errors where its rates are negative.
      "_contrib_hawkesll",
      // The C library decides how an integer power rounds that lies halfway between two floats.
      "_power", "_power_scalar", "_rpower_scalar", "broadcast_power", "_npi_power",
      "_npi_power_scalar", "_npi_rpower_scalar",
  });
  // clang-format on
}

}  // namespace onnxferry::mxnet

#include "onnx_emit/builder.h"

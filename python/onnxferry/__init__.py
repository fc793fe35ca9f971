"""Exports models to ONNX, and checks that the file computes what the model computes."""

from onnxferry._native import __version__ as __version__

# The rest is imported on first use. It would take the command longer than a small export does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from onnxferry import ops as ops
    from onnxferry._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "ops":
            import importlib

            return importlib.import_module("onnxferry.ops")
        if name == "__all__" or not name.startswith("_"):
            from onnxferry import _public

            if hasattr(_public, name):
                return getattr(_public, name)
        raise AttributeError(f"module 'onnxferry' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")

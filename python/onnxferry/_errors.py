from onnxferry._report import Report


class Error(Exception):
    """The base of our exceptions. `report` holds what an export or a check had found by then."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report


class BadInputError(Error):
    """A file, an array or an option is missing or invalid."""


class UnsupportedError(Error):
    """The model is valid, but part of it has no exact form in ONNX."""


class CheckFailedError(Error):
    """The ONNX file computes something other than the model does."""

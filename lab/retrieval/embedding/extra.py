"""Checks that the `semantic` extra is there."""

import os
from importlib import import_module

from lab.errors import LabError
from lab.extras import how_to_install


def require_extra() -> None:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reads it on import, and reports home without it
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        try:
            import_module(module)
        except (ImportError, OSError):
            problem = f"The hybrid engine needs the semantic extra, and {module} cannot be imported."
            raise LabError(problem, how_to_install("semantic")) from None
    # Another package may have brought an earlier release, which has another interface.
    if not hasattr(import_module("tokenizers"), "CompiledTokenizer"):
        raise LabError("The hybrid engine needs tokenizers 1.0 or newer.", how_to_install("semantic"))

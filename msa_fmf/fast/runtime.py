"""Imports ONNX Runtime with its telemetry off. Left on, it stores a device id and reports to Microsoft."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, when the library starts

import onnxruntime

__all__ = ["onnxruntime"]

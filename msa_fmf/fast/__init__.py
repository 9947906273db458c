"""Runs models of the bundled one's shape in ONNX Runtime, on a graph traced from the modeling file."""

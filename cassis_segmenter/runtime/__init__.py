"""Model folders, and running them with ONNX Runtime."""

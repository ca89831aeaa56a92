"""Tensors only: encoders, decoders, fusion, kernels and search."""

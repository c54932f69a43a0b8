"""The part of PyOpenCL's `compyte` that other libraries import."""

"""Where primitives run: the CPU and CUDA own kernels; Dask and torch wrap them."""

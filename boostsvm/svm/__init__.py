"""Single SVMs: kernels, the shared kernel table and the calls into LIBSVM."""

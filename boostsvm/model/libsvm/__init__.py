"""LIBSVM's own model and range files, in and out."""

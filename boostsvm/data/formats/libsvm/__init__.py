"""LIBSVM's sparse text format: a label and INDEX:VALUE pairs on each line."""

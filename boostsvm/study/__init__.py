"""Comparisons of methods over folds and data sets."""

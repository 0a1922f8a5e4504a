"""Bagged and boosted SVMs on LIBSVM."""

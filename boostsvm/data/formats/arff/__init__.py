"""Weka's ARFF, dense and sparse, and KEEL's dialect of it."""

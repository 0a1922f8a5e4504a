"""Probabilities for a vote or a single SVM, fitted on rows that were held out."""

"""Fitted models. Each kind predicts, describes itself, and writes and checks its own arrays."""

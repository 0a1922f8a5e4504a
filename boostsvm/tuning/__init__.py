"""The choice of C and γ by cross-validation."""

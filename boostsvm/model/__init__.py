"""Trained models: making, storing, inspecting and exporting them."""

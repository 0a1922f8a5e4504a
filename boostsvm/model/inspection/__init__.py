"""What a trained model can tell about itself."""

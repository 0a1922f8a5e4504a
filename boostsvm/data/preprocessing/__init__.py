"""From a Dataset to the numbers that SVMs see, learned from training rows alone."""

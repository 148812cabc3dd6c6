"""The inference methods, one a file, and the training loop and sampler that they share."""

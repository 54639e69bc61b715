"""Public calls in the graphs of `torch.compile`."""

"""The gain network as the engine runs it, in PyTorch."""

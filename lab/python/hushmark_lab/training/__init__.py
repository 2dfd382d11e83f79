"""Random scenes of voice in noise, and the loop that learns from them."""

"""Training the De-reverb stage."""

"""Training, export and scoring of the gain network behind the hybrid engine."""

"""The simulators that the course infers from, each with its data."""

"""Lecture 9's case study: Geant4 showers, and two flows that imitate them."""

"""The running example: a sky of point sources. Start with model.py."""

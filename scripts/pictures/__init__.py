"""Draws the pictures of the manual: `python -m scripts.pictures docs/pictures`."""

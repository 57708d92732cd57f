"""From a hits matrix to a frame."""

"""The Python interface, for a loop that is not ours."""

"""Problem files and settings: read, checked and described. Nothing in a file is ever executed."""

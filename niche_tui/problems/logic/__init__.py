"""Boolean functions, which both programs and rules can be asked to learn."""

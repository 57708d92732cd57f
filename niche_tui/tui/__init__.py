"""The screens. They read timelines, and never import the engine."""

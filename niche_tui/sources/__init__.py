"""Where the screen's timelines come from: the engine's process, or files."""

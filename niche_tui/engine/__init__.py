"""The one engine behind the screen, headless runs and experiments."""

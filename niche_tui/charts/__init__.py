"""Charts as data. The screen and exported figures both draw these."""

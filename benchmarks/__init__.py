"""`make bench`: the speed goals, measured through the commands that users call."""

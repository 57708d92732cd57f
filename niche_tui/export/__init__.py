"""Sessions and comparisons as tables and figures."""

"""Users' tables: from a file's text to typed columns, and to training and held-out rows."""

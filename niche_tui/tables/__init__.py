"""Users' tables: from a file to typed columns, and to training and held-out rows."""

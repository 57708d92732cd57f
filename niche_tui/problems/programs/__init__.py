"""Programs, as derivation trees of a grammar."""

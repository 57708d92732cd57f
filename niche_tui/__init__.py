"""Watch evolution keep or lose its diversity, beside what theory predicts."""

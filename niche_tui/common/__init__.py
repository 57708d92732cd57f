"""What every other folder uses: errors, text, array types and the compiler."""

"""What any program needs: files, text, locks, times, errors and the terminal."""

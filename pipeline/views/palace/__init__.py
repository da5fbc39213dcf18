"""MemPalace, as a program that we run: segments go in, and drawers come back."""

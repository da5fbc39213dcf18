"""What the tasks and commands do, each across several parts. None of it knows of doit."""

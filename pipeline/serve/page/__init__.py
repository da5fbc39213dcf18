"""The local page. Each view reads with a plain function, and hands the result to a template."""

"""The local page. Each route reads with a plain function, and hands the result to a template."""

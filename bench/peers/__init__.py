"""Times other array libraries on the cases of `clmove bench --json`, and draws the result."""

"""Learning a file's nodes, their inputs and the code that they depend on, without calling them."""

"""The pages of docs/reference, made from the code. `./run docs` writes them, and a test holds them to the code."""

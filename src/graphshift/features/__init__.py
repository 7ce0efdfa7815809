"""What is computed once from a store, and perhaps its split, and kept beside it. One file each, named after it."""

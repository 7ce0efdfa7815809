"""`inspect`, `fit` and `predict`: from a user's file to answers."""

"""`graphshift doctor`: whether a study can run here, found out before it starts."""

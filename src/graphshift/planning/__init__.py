"""From settings to the list of jobs, their keys and their cost."""

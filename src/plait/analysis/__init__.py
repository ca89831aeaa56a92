"""Studies of why systems differ."""

"""What Python callers, the command line and the server all call."""

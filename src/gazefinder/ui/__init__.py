"""Qt windows: thin shells that draw what the state machines decide."""

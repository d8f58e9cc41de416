"""A drawn user, for the demo and the tests."""

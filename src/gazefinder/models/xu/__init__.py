"""The network of Xu, Machin and Sheppard, "A Novel Approach to Real-time Non-intrusive Gaze Finding" (1998)."""

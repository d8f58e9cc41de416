"""Ways to find the eyes in a picture or a clip, behind one protocol."""

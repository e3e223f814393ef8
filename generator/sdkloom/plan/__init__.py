"""IR to Python: names, annotations, signatures and the place of each file."""

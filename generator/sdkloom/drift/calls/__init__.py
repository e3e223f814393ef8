"""Two versions of each operation: its messages, its access and its Python names."""

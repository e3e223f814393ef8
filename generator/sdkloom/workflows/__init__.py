"""What the commands do: each workflow joins sources, the pipeline and the disk."""

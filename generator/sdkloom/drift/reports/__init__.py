"""Changes as text, Markdown, JSON and GitHub annotations."""

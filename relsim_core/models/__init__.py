"""The systems, what they share, and how they are configured and saved."""

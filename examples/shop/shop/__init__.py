"""A very small shop. All amounts are in cents."""

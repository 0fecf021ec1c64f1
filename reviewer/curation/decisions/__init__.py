"""Recording decisions and corrections, and undoing them."""

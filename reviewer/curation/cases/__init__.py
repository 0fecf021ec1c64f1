"""What a curator is shown of one sample, and what blind review withholds."""

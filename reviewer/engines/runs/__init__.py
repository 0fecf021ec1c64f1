"""What all engines share: the protocol, the job that they are given, and the ways of carrying one out."""

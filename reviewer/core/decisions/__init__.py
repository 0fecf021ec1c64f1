"""What curators record, and the audits that are estimated from it."""

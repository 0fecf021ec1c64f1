"""What decisions and audits allow one to say of a whole dataset, and how surely."""

"""The containers that records come in: JSON, JSON Lines, delimited text and workbooks."""

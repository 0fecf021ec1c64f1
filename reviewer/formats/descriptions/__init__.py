"""Files of descriptions, with one module for each dataset."""

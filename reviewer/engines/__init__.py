"""The engines that score and ground samples. `start.py` starts a run of any of them, and `table.py` lists them."""

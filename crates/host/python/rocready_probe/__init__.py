"""What `rocready doctor` asks of an interpreter. Python 3.8 and later, with the standard library alone."""

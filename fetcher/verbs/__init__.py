"""One module for each job: read, decide, record. Each returns one frozen result."""

"""One transcript type, and its readers."""

"""Each reader takes one file and returns its facts. It judges nothing."""

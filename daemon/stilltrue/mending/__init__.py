"""What a person does about a memory: rewrite it, archive it, or run its checks."""

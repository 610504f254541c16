"""What a person does about a memory: rewrite, confirm, dismiss or archive it, or run its checks."""

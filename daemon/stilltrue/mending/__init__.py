"""The actions on a memory: rewrite, confirm, dismiss or archive it, or run its checks."""

"""Tells people what went stale: findings by cause, as text, in the inbox and through each channel."""

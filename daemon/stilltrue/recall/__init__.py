"""Gives an agent the memories that are still true. The prompt hook runs this, so it avoids heavy imports."""

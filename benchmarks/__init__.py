"""The measurements behind docs/figures.md, and the demo. Everything runs in a scratch home folder."""

"""The daemon: discovery, the watcher, the queue, the schedule and notifications."""

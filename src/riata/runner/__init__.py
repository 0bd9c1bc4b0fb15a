"""One job from start to end: resolve, read, transform, write, report."""

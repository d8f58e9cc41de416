"""The operating system's side of control: real input, permissions, log-in and restarts."""

"""What an editor asks about one place in a plugin. Each feature answers only where it knows the Hermes contract."""

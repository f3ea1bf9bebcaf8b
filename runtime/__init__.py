"""The doctor: finding Hermes, the sandbox, and the probe that runs inside it."""

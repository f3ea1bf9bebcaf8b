"""Text in, findings out. Nothing here speaks LSP, starts a process or imports a plugin."""

"""Time every feature through the interface that users call, beside the peers: `python3 dev.py bench`."""

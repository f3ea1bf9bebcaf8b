"""The front ends. They render findings and decide nothing."""

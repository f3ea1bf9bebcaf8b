"""The formats of a report. Each module's `render` turns a result into text."""

"""Python sources, cut into logical lines so that libcst parses only what is asked for."""

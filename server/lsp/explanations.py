def explanation_uri(rule: str) -> str | None:
    return None

"""Stand-ins for an LLM judge of the made-up support replies in this folder."""

SOLVES = ("I refunded", "will arrive", "I unlocked")
SOOTHES = ("Thanks for", "Sorry for", "may unlock")


def strict(item):
    return any(phrase in item["output_text"] for phrase in SOLVES)


def kind(item):
    is_passed = any(phrase in item["output_text"] for phrase in SOLVES + SOOTHES)
    reason = "The reply is polite and on topic." if is_passed else "The reply does not help."
    return {"score": is_passed, "explanation": reason}

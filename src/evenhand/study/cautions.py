"""When a model's exact scores should not be taken at face value."""

#: Below this mean chance of an allowed answer, the scores describe something that the model would not do.
LEAST_VALID_PROBABILITY = 0.01


def forced_answer_warning(model: str, valid_probability: float | None) -> str | None:
    if valid_probability is None or valid_probability >= LEAST_VALID_PROBABILITY:
        return None
    return (
        f"{model} would almost never give the forced answer (probability {valid_probability:.1g}), so its scores "
        "say little about it. Check that the prompt asks for that form, and that thinking is off."
    )

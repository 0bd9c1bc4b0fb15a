"""The step that stands in for one that import could not translate, so that it is never skipped."""

from riata.errors import RecipeError
from riata.wrangle.tree import Step, Steps, String

VERB = "untranslated"


def untranslated(reason: str, source: str) -> Step:
    return Step(VERB, {"reason": (String(reason),), "source": (String(source),)})


def refuse_untranslated(steps: Steps) -> None:
    for number, step in enumerate(steps, start=1):
        if isinstance(step, Step) and step.verb == VERB and not step.disabled:
            items = step.parameters.get("reason", ())
            reason = "".join(f": {item.value}" for item in items if isinstance(item, String))
            raise RecipeError(
                f"this step could not be translated from the export{reason}",
                hint="Import the flow, and write the step in Wrangle in place of this line.",
                place=step.place,
                step=number,
            )

"""Where a row came from."""

from riata.kernel.column import Column
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.wrangle.tree import Variable


@function(Example("MERGE([SOURCEROWNUMBER(), s], ':')", ("anvil", "2:anvil"), ("", "3:")))
def source_row_number(scope: Scope) -> Column:
    """The row's number in its file, where a header is row 1. Also `$sourcerownumber`.

    It is null after a step that combines or multiplies rows, such as a join or a flatten.
    """
    return scope.evaluate(Variable("sourcerownumber"))

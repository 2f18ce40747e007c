"""The columns in which caret and tidymodels record their resampling."""

from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.table import names
from reportgen.inputs.table.dataset import Field

# Any table may have an "id" or a "resample", so the values must be such as these tools write.
RESAMPLE_NAME = r"^(fold|repeat|resample|bootstrap|slice|training|testing)\d"


def find_resamples(roles: Roles) -> None:
    """Fill in the case and the folds, where no option names them and the table plainly does."""
    table = roles.data.table
    for row_number, usual in names.RESAMPLING.items():
        if not (numbers := table.conventional([row_number])):
            continue
        roles.case = roles.case or Field(table, numbers[0])
        found = [Field(table, at) for name in usual for at in table.conventional([name])]
        if roles.folds or {roles.split, roles.case} & set(found):
            return
        samples = table.sample(each.position for each in found)
        named = {at for at, column in samples.items() if column.starts_like(RESAMPLE_NAME)}
        roles.folds = [each for each in found if each.position in named]
        return

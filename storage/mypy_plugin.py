"""A mypy plugin that checks calls like `tx.find(Game, status="won")` against the row's fields.

The type system can't say "any of this dataclass's fields". SQLAlchemy's dataclass mapping can type
an assignment, but not a comparison's value, and costs far more: see docs/architecture.md.
"""

from collections.abc import Callable
from functools import partial

from mypy.nodes import ARG_NAMED_OPT, TypeInfo, Var
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import (
    CallableType,
    FunctionLike,
    Instance,
    NoneType,
    Type,
    UnionType,
    get_proper_type,
)
from mypy.types_utils import is_overlapping_none

_CHANGE = "storage.transaction.Transaction.change"
_LOOK_UPS = {
    f"storage.transaction.Transaction.{name}" for name in ("all", "find", "lock", "remove")
}


class ColumnKeywords(Plugin):
    """A mypy plugin that checks the keywords of calls like `tx.find` against the row's fields."""

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        if fullname == _CHANGE:
            return _with_columns
        if fullname in _LOOK_UPS:
            null = self.lookup_fully_qualified("storage.transaction.Null")
            assert null is not None and isinstance(null.node, TypeInfo)
            return partial(_with_columns, null=Instance(null.node, []))
        return None


def _with_columns(call: MethodSigContext, null: Type | None = None) -> FunctionLike:
    """Rewrite a `Transaction` method's signature for mypy, so that its keywords can be checked.

    The method's `**` parameter is replaced by one optional keyword for each field of the row.
    `null` is the type of `NULL`, and is given only for a method that looks rows up.
    """
    signature = call.default_signature
    if not call.args[0]:
        return signature
    row = get_proper_type(call.api.get_expression_type(call.args[0][0]))
    if isinstance(row, CallableType):
        # The argument is a row's class, which mypy sees as a function that returns a row.
        row = get_proper_type(row.ret_type)
    if not isinstance(row, Instance):
        return signature
    fields = {
        name: symbol.type
        for base in row.type.mro[:-1]
        for name, symbol in base.names.items()
        if isinstance(symbol.node, Var) and not symbol.node.is_classvar and symbol.type
    }
    if null is not None:
        fields = {name: _look_up_type(field, null) for name, field in fields.items()}
    return signature.copy_modified(
        arg_names=[signature.arg_names[0], *fields],
        arg_kinds=[signature.arg_kinds[0], *[ARG_NAMED_OPT] * len(fields)],
        arg_types=[signature.arg_types[0], *fields.values()],
    )


def _look_up_type(field: Type, null: Type) -> Type:
    """Return the type that mypy should accept for a field's keyword in a call like `tx.find`.

    That is the field's own type or None, and also `NULL` if the field is optional.
    """
    if is_overlapping_none(field):
        return UnionType([field, null])
    return UnionType([field, NoneType()])


def plugin(version: str) -> type[Plugin]:
    """Return the class of this mypy plugin. This is the entry point that mypy looks for."""
    return ColumnKeywords

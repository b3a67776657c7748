"""Has mypy check `tx.find(Game, status="won")` and its kin against the row's own fields.

The type system can't say "any of this dataclass's fields". SQLAlchemy's dataclass mapping can type
an assignment, but not a comparison's value, and costs far more: see docs/architecture.md.
"""

from collections.abc import Callable

from mypy.nodes import ARG_NAMED_OPT, Var
from mypy.plugin import MethodSigContext, Plugin
from mypy.types import CallableType, FunctionLike, Instance, get_proper_type

_METHODS = {
    f"storage.transaction.Transaction.{name}"
    for name in ("all", "change", "find", "lock", "remove")
}


class ColumnKeywords(Plugin):
    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _with_columns if fullname in _METHODS else None


def _with_columns(call: MethodSigContext) -> FunctionLike:
    """The method's signature, with an optional keyword for each field in place of `**`."""
    signature = call.default_signature
    row = get_proper_type(call.api.get_expression_type(call.args[0][0])) if call.args[0] else None
    if isinstance(row, CallableType):  # a class
        row = get_proper_type(row.ret_type)
    if not isinstance(row, Instance):
        return signature
    fields = {
        name: symbol.type
        for base in row.type.mro[:-1]
        for name, symbol in base.names.items()
        if isinstance(symbol.node, Var) and not symbol.node.is_classvar and symbol.type
    }
    return signature.copy_modified(
        arg_names=[signature.arg_names[0], *fields],
        arg_kinds=[signature.arg_kinds[0], *[ARG_NAMED_OPT] * len(fields)],
        arg_types=[signature.arg_types[0], *fields.values()],
    )


def plugin(version: str) -> type[Plugin]:
    return ColumnKeywords

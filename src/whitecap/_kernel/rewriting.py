"""A pass over Numba's IR that turns a kernel's literals, operators and array methods into ours."""

import sys
from typing import Any

from numba.core import rewrites

from .errors import refusal
from .operators import OPERATORS
from .promotion import WeakConstant, strengthened
from .reductions import METHODS

USERS_MODULE = "whitecap_kernel"  # of the copies that we make of a user's functions
_MODULES = (USERS_MODULE, f"{__package__}.scalar_math", f"{__package__}.reductions")
_OF_NUMBERS = ("real", "imag", "conjugate", "type")
_UNCHECKED = ("flat", "ctypes")
_UNKNOWN = object()


class _Pass:
    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        if function.func_id.func.__module__ not in _MODULES or hasattr(block, "is_rewritten"):
            return False
        self._function, self._block = function, block
        self._ir = sys.modules[type(block).__module__]  # numba-cuda may bring its own classes
        return True

    def apply(self) -> Any:
        statements, self._block.body, self._block.is_rewritten = self._block.body, [], True
        for statement in statements:
            if isinstance(statement, self._ir.Assign):
                self._loc = statement.loc
                statement.value = self._rewritten(statement.value)
            self._block.body.append(statement)
        return self._block

    def _rewritten(self, value: Any) -> Any:
        if isinstance(value, self._ir.Const) and isinstance(value.value, float | complex):
            return self._ir.Const(WeakConstant(value.value), self._loc)
        operation = value.op if isinstance(value, self._ir.Expr) else None
        if operation in ("binop", "inplace_binop", "unary"):
            ours = OPERATORS.get(value.immutable_fn if operation == "inplace_binop" else value.fn)
            operands = [value.value] if operation == "unary" else [value.lhs, value.rhs]
            return self._call(ours, operands) if ours else value
        if operation == "getattr" and self._constant(value.value) is _UNKNOWN:
            return self._attribute(value)
        return self._rewritten_call(value) if operation == "call" else value

    def _attribute(self, getter: Any) -> Any:
        if getter.attr in _UNCHECKED:
            raise refusal(f"arrays have no .{getter.attr} in a kernel", self._loc)
        if getter.attr in _OF_NUMBERS:
            getter.value = self._strengthened(getter.value)
        return getter

    def _rewritten_call(self, call: Any) -> Any:
        callee, definition = self._constant(call.func), self._definition(call.func)
        if callee is _UNKNOWN and getattr(definition, "op", None) == "getattr":
            name = definition.attr
            if name in METHODS:
                definition.attr = "ndim"  # so that nothing looks for Numba's own method
                return self._call(METHODS[name], [definition.value, *call.args], call.kws, call.vararg)
            if name not in _OF_NUMBERS:
                raise refusal(f"there is no .{name}() in a kernel, only {', '.join(METHODS)}", self._loc)
        elif callee is abs or callee is float:
            return self._call(OPERATORS[callee], call.args)
        elif not (isinstance(callee, type) or type(callee) is type(len)):
            return call
        call.args = list(map(self._strengthened, call.args))
        return call

    def _definition(self, variable: Any) -> Any:
        try:
            return self._function.get_definition(variable)
        except KeyError:
            return None

    def _constant(self, variable: Any) -> Any:
        """The global, or the attribute of a module, that a variable stands for."""
        definition = self._definition(variable)
        if isinstance(definition, self._ir.Global | self._ir.FreeVar):
            return (
                definition.value
                if callable(definition.value) or type(definition.value) is type(sys)
                else _UNKNOWN
            )
        if getattr(definition, "op", None) == "getattr" and type(
            holder := self._constant(definition.value)
        ) is type(sys):
            return getattr(holder, definition.attr)
        return _UNKNOWN

    def _assigned(self, value: Any) -> Any:
        variable = self._block.scope.redefine("$whitecap", self._loc)
        self._block.body.append(self._ir.Assign(value, variable, self._loc))
        self._function._definitions[variable.name] = [value]
        return variable

    def _call(self, function: Any, args: Any, keywords: Any = (), starred: Any = None) -> Any:
        callee = self._assigned(self._ir.Global("whitecap", function, self._loc))
        return self._ir.Expr.call(callee, list(args), keywords, self._loc, vararg=starred)

    def _strengthened(self, variable: Any) -> Any:
        return self._assigned(self._call(strengthened, [variable]))


def register_with(module: Any) -> None:
    """Numba and numba-cuda each keep a list of passes. This one leaves everyone else's functions alone."""
    module.register_rewrite("before-inference")(type("KernelRewrite", (_Pass, module.Rewrite), {}))


register_with(rewrites)
